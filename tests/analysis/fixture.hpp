#pragma once

#include <gmock/gmock.h>

#include "steps/fixture.hpp"

namespace framelane::test {

/// Smooth noise with corners of many strengths, and no two alike.
inline cv::Mat texture(Size size, std::uint32_t seed = 1) {
  cv::Mat smooth;
  cv::GaussianBlur(as_double(noise(Format::gray, size, seed)), smooth, {}, 2);
  cv::normalize(smooth, smooth, 20, 235, cv::NORM_MINMAX, CV_8U);
  return smooth;
}

inline cv::Mat checkerboard(Size size, int square) {
  cv::Mat board(size.height, size.width, CV_8U);
  board.forEach<std::uint8_t>(
      [&](std::uint8_t& pixel, const int* at) { pixel = (at[0] / square + at[1] / square) % 2 * 255; });
  return board;
}

/// A pipeline on the device that is being tested. Each list must also be the very one that a single CPU thread gives.
class Measurer {
 public:
  Measurer(const std::string& text, Device device)
      : tested_(text, {.device = device, .threads = 2}),
        plain_(text, {.device = Device::cpu(), .threads = 1, .fuse = false}) {}

  Measurements& operator()(const cv::Mat& picture) {
    const View view = view_of(picture, picture.channels() == 1 ? Format::gray : Format::rgb24);
    tested_.run(GuardedFrame(view, {.misalignment = 1, .padding = 3, .bottom_up = true}).view(), found_);
    plain_.run(view, expected_);
    EXPECT_EQ(found_.count(), expected_.count());
    EXPECT_TRUE(found_.kind() == ValueKind::blobs ? std::ranges::equal(found_.blobs(), expected_.blobs())
                : found_.kind() == ValueKind::corners
                    ? std::ranges::equal(found_.corners(), expected_.corners())
                    : std::ranges::equal(found_.tracks(), expected_.tracks()) && found_.motion() == expected_.motion());
    return found_;
  }

 private:
  Pipeline tested_;
  Pipeline plain_;
  Measurements found_;
  Measurements expected_;
};

}  // namespace framelane::test
