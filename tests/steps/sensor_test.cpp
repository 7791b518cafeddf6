#include <fmt/format.h>
#include <gmock/gmock.h>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Sensor = StepTest;
using testing::HasSubstr;
using enum Format;

TEST_P(Sensor, LevelsStretchAndLeaveAMosaicAMosaic) {
  for (const auto& job : {std::tuple{gray, 16, 235},
                          {rgb24, 0, 100},
                          {bayer_grbg12, 256, 4095},
                          {gray16le, 1000, 1001},
                          {rgb48le, 4096, 60000}}) {
    const Format format = std::get<0>(job);
    const int black = std::get<1>(job);
    const double gain = 1.0 * peak_of(format) / (std::get<2>(job) - black);
    expect_like(fmt::format("levels black={} white={}", black, std::get<2>(job)), format, odd_sizes, rounding,
                [&](const cv::Mat& input) { return clamped(as_double(input, gain, -gain * black), peak_of(format)); });
  }
  EXPECT_EQ(pipeline("levels black=64").output_types({bayer_gbrg10p, {8, 8}}).front().format, bayer_gbrg10);
  EXPECT_THAT(refusal_of("levels black=200 white=100", {gray, {8, 8}}), HasSubstr("below white"));
  EXPECT_THAT(refusal_of("levels black=256", {gray, {8, 8}}), HasSubstr("use 0 to 255"));
}

cv::Mat amplified(const cv::Mat& rgb, const cv::Scalar& gains, int peak) {
  return clamped(as_double(rgb).mul(gains), peak);
}

TEST_P(Sensor, BalanceMultipliesEachColour) {
  for (const Format format : {rgb24, rgb48le}) {
    expect_like("balance r=1.8 b=0.7", format, odd_sizes, rounding, [&](const cv::Mat& input) {
      return amplified(input, {1.8, 1, 0.7}, peak_of(format));
    });
  }
  expect_like("balance r=1.8 g=1.1 b=0.7", bayer_gbrg12, odd_sizes, rounding, [](const cv::Mat& input) {
    const cv::Mat gains = cv::repeat(cv::Mat(cv::Matx22d(1.1, 0.7, 1.8, 1.1)), input.rows, input.cols);
    return clamped(as_double(input).mul(gains({{}, input.size()})), 4095);
  });
}

TEST_P(Sensor, AutomaticBalanceRaisesTheMeansOfEachFrameToTheBrightest) {
  for (const Format format : {rgb24, rgb48le}) {
    Pipeline balance = pipeline("balance auto");
    for (const Size size : {Size{1, 1}, {601, 303}}) {
      for (const cv::Scalar& cast : {cv::Scalar(0.3, 0.6, 0.4), cv::Scalar(0.5, 0.4, 0.9)}) {
        const cv::Mat input = noise(format, size);
        cv::transform(input, input, cv::Matx33d::diag({cast[0], cast[1], cast[2]}));
        const cv::Scalar means = cv::mean(input);
        const double most = std::max({means[0], means[1], means[2]});
        const cv::Scalar gains(most / means[0], most / means[1], most / means[2]);
        EXPECT_TRUE(
            same_pixels(mat_of(balance(view_of(input, format))), amplified(input, gains, peak_of(format)), rounding));
      }
    }
  }
}

TEST_P(Sensor, AutomaticBalanceMakesAFlatMosaicGreyAndLeavesBlackAlone) {
  const cv::Mat mosaic = cv::repeat(cv::Mat(cv::Matx<std::uint16_t, 2, 2>(1200, 600, 800, 1200)), 20, 150);
  EXPECT_TRUE(same_pixels(run("balance auto", mosaic, bayer_grbg12), cv::Mat(40, 300, CV_16U, 1200)));
  const cv::Mat black = cv::Mat::zeros(40, 300, CV_16U);
  EXPECT_TRUE(same_pixels(run("balance auto", black, bayer_grbg12), black));
}

cv::Mat mended(const cv::Mat& input, int spacing, int level) {
  cv::Mat ring = cv::Mat::zeros(2 * spacing + 1, 2 * spacing + 1, CV_8U);
  for (int i = 0; i < 9; ++i) ring.at<std::uint8_t>(i / 3 * spacing, i % 3 * spacing) = i == 4 ? 0 : 1;
  cv::Mat lowest;
  cv::Mat highest;
  cv::erode(as_double(input), lowest, ring);
  cv::dilate(as_double(input), highest, ring);
  cv::Mat result = as_double(input);
  const cv::Mat has_neighbours = lowest <= highest;
  highest.copyTo(result, (result > highest + cv::Scalar::all(level)) & has_neighbours);
  lowest.copyTo(result, (result < lowest - cv::Scalar::all(level)) & has_neighbours);
  return result;
}

TEST_P(Sensor, DefectsAreBroughtIntoTheirNeighboursRange) {
  expect_like("defects 9", gray, odd_sizes, 0, [](const cv::Mat& input) { return mended(input, 1, 9); });
  expect_like("defects", bayer_bggr12, odd_sizes, 0, [](const cv::Mat& input) { return mended(input, 2, 256); });
}

TEST_P(Sensor, DefectsAreMendedAtTheEdgesToo) {
  const cv::Mat clean = cv::repeat(cv::Mat(cv::Matx<std::uint8_t, 2, 2>(200, 120, 120, 40)), 5, 8);
  for (const cv::Point at : {cv::Point(0, 0), {1, 1}, {14, 8}, {15, 9}, {7, 4}}) {
    for (const int stuck : {0, 255}) {
      cv::Mat faulty = clean.clone();
      faulty.at<std::uint8_t>(at) = stuck;
      EXPECT_TRUE(same_pixels(run("defects", faulty, bayer_rggb8), clean)) << at;
    }
  }
}

TEST_P(Sensor, InvertIsTheHighestCountLessEachValue) {
  for (const Format format : {gray, bgr24, gray10, rgb48le}) {
    expect_like("invert", format, odd_sizes, 0,
                [&](const cv::Mat& input) { return as_double(input, -1, peak_of(format)); });
  }
}

TEST_P(Sensor, TheColourChainKeepsItsDepthUntilTheToneCurve) {
  // Seven counts of 4095 are less than half a level of 255, and sRGB's curve makes them 5.6.
  const Frame dark = packed(view_of(cv::Mat(4, 16, CV_16U, 7), gray12), bayer_rggb12p);
  const Frame rgb = run("levels | debayer | balance r=2 | matrix 1,0,0,0,1,0,0,0,1 | gamma srgb | convert rgb24", dark);
  EXPECT_EQ(cv::mean(mat_of(rgb)), cv::Scalar(11, 6, 6));
}

FRAMELANE_ON_EACH_DEVICE(Sensor);

}  // namespace
}  // namespace framelane::test
