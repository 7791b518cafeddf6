#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

/// libjpeg as the judge of JPEG files. Anything that it warns of fails the test.
namespace framelane::test {

using Bytes = std::vector<std::uint8_t>;

/// Grey or RGB.
[[nodiscard]] cv::Mat decoded_jpeg(std::span<const std::uint8_t> file);
[[nodiscard]] int restart_interval_of(std::span<const std::uint8_t> file);

/// From grey or RGB, with luma `blocks` to an MCU.
[[nodiscard]] Bytes libjpeg_file(const cv::Mat& picture, int quality, cv::Size blocks, int restart_interval = 0);

/// Whether two files have one size, sampling and quality, and levels that differ only as two roundings of one
/// transform do. The last row and column of MCUs count only `with_edges`, since encoders fill those as they like.
[[nodiscard]] testing::AssertionResult same_levels(std::span<const std::uint8_t> actual,
                                                   std::span<const std::uint8_t> expected, bool with_edges);

}  // namespace framelane::test
