#include <fmt/format.h>
#include <gmock/gmock.h>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Placement = StepTest;
using testing::HasSubstr;
using enum Format;

cv::Mat turned(const cv::Mat& input, std::string_view text) {
  cv::Mat result;
  if (text.starts_with("flip")) {
    cv::flip(input, result, text == "flip h" ? 1 : 0);
  } else {
    cv::rotate(input, result,
               text == "rotate 90"    ? cv::ROTATE_90_CLOCKWISE
               : text == "rotate 180" ? cv::ROTATE_180
                                      : cv::ROTATE_90_COUNTERCLOCKWISE);
  }
  return result;
}

constexpr std::array turns{"flip h", "flip v", "rotate 90", "rotate 180", "rotate 270"};

TEST_P(Placement, FlipsAndRotationsAreOpenCvs) {
  const std::array<Size, 4> sizes{{{1, 1}, {9, 2}, {281, 37}, {64, 264}}};
  for (const char* text : turns) {
    for (const Format format : {gray, rgb24, rgba64le}) {
      expect_like(text, format, sizes, 0, [&](const cv::Mat& input) { return turned(input, text); });
    }
  }
}

TEST_P(Placement, YuvTurnsPlaneByPlane) {
  for (const char* text : turns) {
    const Frame input = random_frame({nv12, {42, 10}});
    const Frame output = run(text, input);
    ASSERT_EQ(output.type().format, nv12);
    for (std::size_t i = 0; i < 3; ++i)
      EXPECT_TRUE(same_pixels(channels_of(output)[i], turned(channels_of(input)[i], text)));
  }
  EXPECT_EQ(pipeline("flip h").output_types({nv12, {41, 10}}).front().format, yuv444p);
  EXPECT_EQ(pipeline("rotate 90").output_types({yuyv422, {42, 10}}).front().format, yuv444p);
}

TEST_P(Placement, YuvKeepsItsMatrixWhenItsHeightChanges) {
  EXPECT_EQ(pipeline("rotate 90").output_types({nv12, {720, 576}}).front().colour.matrix, Matrix::bt601);
}

TEST_P(Placement, AMosaicKeepsItsColours) {
  for (const Size size : {Size{17, 10}, {18, 9}}) {
    const cv::Mat mosaic = noise(bayer_grbg8, size);
    const cv::Mat rgb = run("debayer", mosaic, bayer_grbg8);
    for (const std::string text : turns)
      EXPECT_TRUE(same_pixels(run(text + " | debayer", mosaic, bayer_grbg8), turned(rgb, text))) << text;
  }
  EXPECT_EQ(pipeline("pad 20x20 x=1 y=2").output_types({bayer_grbg8, {8, 8}}).front().format, bayer_rggb8);
}

cv::Mat padded(const cv::Mat& input, cv::Size size, cv::Point at, int level = 0) {
  cv::Mat result;
  cv::copyMakeBorder(input, result, at.y, size.height - input.rows - at.y, at.x, size.width - input.cols - at.x,
                     cv::BORDER_CONSTANT, cv::Scalar::all(level));
  return result;
}

TEST_P(Placement, PadIsOpenCvsConstantBorder) {
  for (const Format format : {gray, bgra, rgb48le}) {
    expect_like("pad 300x50", format, all_sizes, 0, [](const cv::Mat& input) {
      return padded(input, {300, 50}, {(300 - input.cols) / 2, (50 - input.rows) / 2});
    });
  }
  expect_like("pad 297x49 x=16 y=1 level=114", rgb24, all_sizes, 0, [](const cv::Mat& input) {
    return padded(input, {297, 49}, {16, 1}, 114);
  });
  EXPECT_THAT(refusal_of("pad 8x8", {gray, {9, 4}}), HasSubstr("does not fit"));
  EXPECT_THAT(refusal_of("pad 10x8 x=2", {gray, {9, 4}}), HasSubstr("use x from 0 to 1"));
}

TEST_P(Placement, YuvIsPaddedWithBlack) {
  for (const Format format : {nv12, uyvy422}) {
    const Frame input = random_frame({format, {40, 10}});
    const std::vector<cv::Mat> before = channels_of(input);
    const std::vector<cv::Mat> after = channels_of(run("pad 48x10", input));
    EXPECT_TRUE(same_pixels(after[0], padded(before[0], {48, 10}, {4, 0}, 16)));
    EXPECT_TRUE(same_pixels(after[2], padded(before[2], {24, before[2].rows}, {2, 0}, 128)));
  }
}

TEST(Rotation, TurnsThePixelsShapeToo) {
  EXPECT_DOUBLE_EQ(Pipeline("rotate 270").output_aspects({gray, {8, 4}}, 2).front(), 0.5);
}

TEST_P(Placement, CubicAndLanczosEnlargeAsOpenCvDoes) {
  const std::array<Size, 4> sizes{{{1, 1}, {3, 2}, {17, 9}, {150, 20}}};
  for (const auto& method : {std::pair{"cubic", cv::INTER_CUBIC}, {"lanczos", cv::INTER_LANCZOS4}}) {
    for (const auto& job : {std::pair{gray, 300}, {rgb24, 377}, {gray12, 377}, {gray, 150}}) {
      expect_like(fmt::format("resize {}x40 method={}", job.second, method.first), job.first, sizes, 1,
                  [&](const cv::Mat& input) {
                    cv::Mat result;
                    cv::resize(as_double(input), result, {job.second, 40}, 0, 0, method.second);
                    return clamped(result, peak_of(job.first));
                  });
    }
  }
}

TEST_P(Placement, CubicAndLanczosFilterWhenTheyReduce) {
  // A slow wave must come through, and stripes two pixels apart must not.
  const auto wave = [](double x, double y) { return 0.5 + 0.2 * std::sin(x / 60) + 0.1 * std::cos(y / 50); };
  for (const Format format : {gray, gray16le}) {
    cv::Mat_<double> scene(400, 600);
    scene.forEach(
        [&](double& pixel, const int* at) { pixel = wave(at[1], at[0]) + (at[1] % 2 + at[0] % 2 - 1) * 0.15; });
    cv::Mat input;
    scene.convertTo(input, format == gray ? CV_8U : CV_16U, peak_of(format));
    for (const int factor : {3, 5}) {
      cv::Mat_<double> expected(400 / 5, 600 / factor);
      expected.forEach([&](double& pixel, const int* at) {
        pixel = peak_of(format) * wave((at[1] + 0.5) * factor - 0.5, at[0] * 5 + 2);
      });
      const cv::Rect inner(4, 4, expected.cols - 8, expected.rows - 8);
      for (const char* method : {"cubic", "lanczos"}) {
        const cv::Mat output = run(fmt::format("resize {}x80 method={}", expected.cols, method), input, format);
        EXPECT_TRUE(same_pixels(output(inner), expected(inner), peak_of(format) / 128.0)) << method << ' ' << factor;
      }
    }
  }
}

FRAMELANE_ON_EACH_DEVICE(Placement);

}  // namespace
}  // namespace framelane::test
