#pragma once

#include "graph/graph.hpp"
#include "ops/calibration.hpp"

namespace framelane::ops {

/// Where each pixel of the ideal camera's picture lies in the real one's, to a 32nd of a pixel as in OpenCV.
/// A calibration for another size of the same shape is scaled. Throws a UsageError for one of another shape.
[[nodiscard]] graph::Remap undistortion(const Calibration& calibration, Size size);

}  // namespace framelane::ops
