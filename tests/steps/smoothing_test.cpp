#include <fmt/format.h>
#include <gmock/gmock.h>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Smoothing = StepTest;
using testing::HasSubstr;
using enum Format;

cv::Mat gaussian(const cv::Mat& input, cv::Size window, double sigma = 0) {
  cv::Mat result;
  cv::sepFilter2D(as_double(input), result, -1, cv::getGaussianKernel(window.width, sigma),
                  cv::getGaussianKernel(window.height, sigma));
  return result;
}

TEST_P(Smoothing, BlurIsWithinALevelOfOpenCvOnFloats) {
  for (const int side : {1, 3, 5, 7, 9, 15, 21, 255}) {
    expect_like(fmt::format("blur {}", side), gray, odd_sizes, 1, [&](const cv::Mat& input) {
      return gaussian(input, {side, side});
    });
  }
  for (const Format format : {rgb24, gray12, gray16le}) {
    expect_like("blur 5", format, odd_sizes, 1, [](const cv::Mat& input) { return gaussian(input, {5, 5}); });
    expect_like("blur 11x3 sigma=1.7", format, odd_sizes, 1, [](const cv::Mat& input) {
      return gaussian(input, {11, 3}, 1.7);
    });
  }
}

TEST_P(Smoothing, BoxIsWithinALevelOfOpenCvOnFloats) {
  for (const auto& job : {std::pair{gray, cv::Size(3, 3)},
                          {gray, {4, 4}},
                          {bgr24, {5, 5}},
                          {gray, {13, 1}},
                          {gray, {40, 17}},
                          {rgb24, {17, 2}},
                          {gray, {255, 37}},
                          {gray10, {7, 7}},
                          {gray, {1, 20}},
                          {gray12, {1, 4}},
                          {gray16le, {6, 1}},
                          {gray16le, {255, 37}},
                          {rgb48le, {17, 9}},
                          {rgb48le, {3, 3}}}) {
    const cv::Size window = job.second;
    std::vector<Size> sizes(odd_sizes.begin(), odd_sizes.end());
    sizes.push_back({2051, 130});  // Several chunks of a row, and several strips.
    expect_like(fmt::format("box {}x{}", window.width, window.height), job.first, sizes, 1, [&](const cv::Mat& input) {
      cv::Mat result;
      cv::blur(as_double(input), result, window);
      return result;
    });
  }
}

TEST_P(Smoothing, AFlatPictureStaysFlat) {
  for (const char* text : {"blur 5 sigma=0.9", "box 7", "box 255x37", "blur 41", "sharpen 3"}) {
    EXPECT_TRUE(same_pixels(run(text, cv::Mat(37, 281, CV_8U, 255), gray), cv::Mat(37, 281, CV_8U, 255))) << text;
    EXPECT_TRUE(same_pixels(run(text, cv::Mat(37, 281, CV_16U, 65535), gray16le), cv::Mat(37, 281, CV_16U, 65535)))
        << text;
  }
}

/// OpenCV has no large median of words.
cv::Mat plain_median(const cv::Mat& input, int side) {
  cv::Mat padded;
  cv::copyMakeBorder(input, padded, side / 2, side / 2, side / 2, side / 2, cv::BORDER_REPLICATE);
  cv::Mat_<std::uint16_t> result(input.size());
  for (int i = 0; i < input.rows * input.cols; ++i) {
    std::vector<std::uint16_t> window = padded({i % input.cols, i / input.cols, side, side}).clone().reshape(1, 1);
    std::ranges::nth_element(window, window.begin() + side * side / 2);
    result(i) = window[side * side / 2];
  }
  return result;
}

TEST_P(Smoothing, MedianIsOpenCvs) {
  for (const auto& job : {std::pair{gray, 1},
                          {gray, 3},
                          {gray, 5},
                          {gray, 7},
                          {gray, 31},
                          {gray, 255},
                          {rgb24, 3},
                          {rgb24, 9},
                          {gray16le, 3},
                          {gray16le, 5}}) {
    expect_like(fmt::format("median {}", job.second), job.first, odd_sizes, 0, [&](const cv::Mat& input) {
      cv::Mat result;
      cv::medianBlur(input, result, job.second);
      return result;
    });
  }
  expect_like("median 7", gray16le, odd_sizes, 0, [](const cv::Mat& input) { return plain_median(input, 7); });
}

TEST_P(Smoothing, SharpenAddsTheDifferenceFromABlur) {
  for (const Format format : {gray, rgb24, gray12}) {
    // The blur is rounded before it is weighed.
    expect_like("sharpen 0.5", format, odd_sizes, 1, [&](const cv::Mat& input) {
      return clamped(as_double(input, 1.5) - 0.5 * gaussian(input, {5, 5}), peak_of(format));
    });
  }
}

TEST(SmoothingWindows, NeedAMiddlePixel) {
  EXPECT_THAT(refusal_of("blur 4", {gray, {9, 9}}), HasSubstr("use 3 or 5"));
  EXPECT_THAT(refusal_of("median 3x5", {gray, {9, 9}}), HasSubstr("square"));
  EXPECT_THAT(refusal_of("box 256", {gray, {9, 9}}), HasSubstr("limit of 255"));
}

FRAMELANE_ON_EACH_DEVICE(Smoothing);

}  // namespace
}  // namespace framelane::test
