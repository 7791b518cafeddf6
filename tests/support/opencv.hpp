#pragma once

#include <gtest/gtest.h>

#include <opencv2/core.hpp>
#include <vector>

#include "framelane/frame.hpp"

namespace framelane::test {

/// A copy of a host frame in a grey, Bayer or packed RGB format, with its channels in the order of memory.
[[nodiscard]] cv::Mat mat_of(const View& view);

/// The pixels of `mat`, which must outlive the view.
[[nodiscard]] View view_of(const cv::Mat& mat, Format format);

/// A copy of each channel of a host frame in any format: R G B or Y U V, and then alpha or padding.
[[nodiscard]] std::vector<cv::Mat> channels_of(const View& view);

/// Whether the two have one size and number of channels, and no two samples further apart than `tolerance`.
[[nodiscard]] testing::AssertionResult same_pixels(const cv::Mat& actual, const cv::Mat& expected,
                                                   double tolerance = 0);

}  // namespace framelane::test
