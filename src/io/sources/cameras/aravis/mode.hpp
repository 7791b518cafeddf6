#pragma once

#include <cstdint>
#include <optional>

#include "framelane/run.hpp"
#include "io/sources/cameras/aravis/camera.hpp"

namespace framelane::io::aravis {

struct Mode {
  /// GenICam's, for the pixel format.
  std::uint32_t code = 0;
  /// The region of the sensor.
  int x = 0;
  int y = 0;
  Size size{};
  /// A triggered camera may not say.
  std::optional<double> fps{};
};

/// Lines for the user.
[[nodiscard]] std::vector<std::string> list_modes(const Camera& camera);

/// Sets the mode that the input asks for and then its controls, and returns the mode that comes of both. A mode that
/// the camera lacks is a UsageError, and leaves it in the one that it had.
[[nodiscard]] Mode set_up(const Camera& camera, const Input& input);

}  // namespace framelane::io::aravis
