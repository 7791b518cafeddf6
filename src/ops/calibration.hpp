#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "framelane/format.hpp"

namespace framelane::ops {

enum class LensModel : std::uint8_t { pinhole, fisheye };

/// Row after row.
using Matrix3 = std::array<double, 9>;

inline constexpr Matrix3 identity_matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};

struct Calibration {
  LensModel model = LensModel::pinhole;
  /// That of the pictures that were calibrated, if the file says.
  std::optional<Size> size{};
  Matrix3 camera{};
  /// In OpenCV's order for the model. Those that the file lacks are zero.
  std::array<double, 14> distortion{};
  /// The rotation to the ideal camera whose picture is wanted, and that camera.
  Matrix3 rectification = identity_matrix;
  Matrix3 projection{};

  bool operator==(const Calibration&) const = default;
};

/// Reads what OpenCV's FileStorage or ROS has written. `model` takes the place of the file's own. Throws a UsageError
/// that names the file and the cause.
[[nodiscard]] Calibration read_calibration(const std::filesystem::path& path, std::optional<LensModel> model);

}  // namespace framelane::ops
