#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "rig.hpp"

namespace framelane::bench {

/// The first is the plainest.
[[nodiscard]] std::vector<Way> opencv_ways(const Case& job);

/// The 256 bytes of the gamma curve.
[[nodiscard]] cv::Mat gamma_table();

}  // namespace framelane::bench
