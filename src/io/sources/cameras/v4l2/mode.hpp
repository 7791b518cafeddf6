#pragma once

#include <optional>

#include "framelane/run.hpp"
#include "io/sources/cameras/v4l2/device.hpp"
#include "io/sources/cameras/v4l2/formats.hpp"

namespace framelane::io::v4l2 {

struct Mode {
  Description description{};
  /// Not every driver knows it.
  std::optional<double> fps{};
};

[[nodiscard]] Mode current_mode(const Device& device);

/// Sets the mode that the input asks for. Of what it leaves open the camera keeps its size if it can, then its rate,
/// and then its format. A mode that it lacks is a UsageError, and leaves it as it was.
void choose_mode(const Device& device, const Input& input);

}  // namespace framelane::io::v4l2
