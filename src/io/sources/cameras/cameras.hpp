#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace framelane::io {

/// Of every camera's timestamps. A finer tick would let an MP4 hold only minutes between two frames.
inline constexpr Ratio camera_tick{1, 90'000};

/// Each opens one connection, chooses its mode and sets its controls. A mode or a control that the camera lacks is a
/// UsageError that lists those it has.
[[nodiscard]] std::unique_ptr<Source> open_v4l2(const Input& input, Context& context);
[[nodiscard]] std::unique_ptr<Source> open_aravis(const Input& input, Context& context);

struct FoundCamera {
  /// As an input.
  std::string path;
  /// Opens it, and gives lines with its model and its modes. It changes no setting.
  std::function<std::vector<std::string>()> describe;
};

[[nodiscard]] std::vector<FoundCamera> find_v4l2();
/// Asks the network and the USB buses, which takes a second.
[[nodiscard]] std::vector<FoundCamera> find_aravis();

}  // namespace framelane::io
