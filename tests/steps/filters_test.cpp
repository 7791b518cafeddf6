#include <cmath>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Filters = StepTest;
using enum Format;

cv::Mat distance(const cv::Mat& a, const cv::Mat& b) {
  cv::Mat result;
  cv::absdiff(a, b, result);
  return result;
}

cv::Mat above(const cv::Mat& input, double level) {
  return cv::Mat(input.reshape(1) > level).reshape(input.channels());
}

cv::Mat sobel(const cv::Mat& input, int peak) {
  cv::Mat across;
  cv::Mat down;
  cv::Sobel(input, across, CV_64F, 1, 0);
  cv::Sobel(input, down, CV_64F, 0, 1);
  return clamped(cv::abs(across) + cv::abs(down), peak);
}

TEST_P(Filters, SobelIsOpenCvs) {
  for (const Format format : {gray, rgb24, gray12, gray16le}) {
    expect_like("sobel", format, all_sizes, 0, [&](const cv::Mat& input) { return sobel(input, peak_of(format)); });
  }
  // Most gradients of noise saturate.
  const cv::Mat faint = noise(gray, {281, 37}) / 8;
  EXPECT_TRUE(same_pixels(run("sobel", faint, gray), sobel(faint, 255)));
}

TEST_P(Filters, ThresholdIsInItsInputsCounts) {
  for (const auto& test :
       {std::pair{gray, 0}, {gray, 127}, {gray, 255}, {bgr24, 60}, {gray12, 3000}, {rgb48le, 40000}}) {
    expect_like("threshold " + std::to_string(test.second), test.first, odd_sizes, 0,
                [&](const cv::Mat& input) { return above(input, test.second); });
  }
}

TEST_P(Filters, OtsuIsOpenCvsOnEachFrame) {
  for (const Format format : {gray, gray12}) {
    Pipeline otsu = pipeline("threshold otsu");
    for (const Size size : all_sizes) {
      for (const double gain : {1.0, 0.3}) {
        const cv::Mat input = noise(format, size) * gain;
        cv::Mat expected;
        cv::threshold(input, expected, 0, 255, cv::THRESH_OTSU);
        EXPECT_TRUE(same_pixels(mat_of(otsu(view_of(input, format))), expected)) << format << ' ' << size;
      }
    }
  }
}

TEST_P(Filters, OtsuMakesColourGreyFirst) {
  const Frame input = random_frame({rgb24, {41, 30}});
  cv::Mat expected;
  cv::threshold(mat_of(run("gray", input)), expected, 0, 255, cv::THRESH_OTSU);
  EXPECT_TRUE(same_pixels(mat_of(run("threshold otsu", input)), expected));
}

TEST_P(Filters, DiffIsZeroAtFirstAndThenFromThePreviousFrame) {
  for (const Format format : {gray, rgb24, gray16le}) {
    Pipeline diff = pipeline("diff");
    for (const Size size : odd_sizes) {
      cv::Mat before = noise(format, size, 0);
      for (int frame = 0; frame < 5; ++frame) {
        const cv::Mat now = noise(format, size, frame);
        if (frame == 3) {
          diff.reset();
          before = now;
        }
        EXPECT_TRUE(same_pixels(mat_of(diff(view_of(now, format))), distance(now, before))) << format << ' ' << frame;
        before = now;
      }
    }
  }
}

TEST_P(Filters, DiffTakesAnotherValue) {
  expect_like("erode 3 | @low; @in | dilate 3 | diff @low", gray, odd_sizes, 0, [](const cv::Mat& input) {
    cv::Mat gradient;
    cv::morphologyEx(input, gradient, cv::MORPH_GRADIENT, cv::Mat());
    return gradient;
  });
  expect_like("convert gray16le | @deep; @in | threshold 99 | diff @deep", gray, odd_sizes, 0,
              [](const cv::Mat& input) { return distance(above(input, 99), input); });
}

TEST_P(Filters, TheMotionChainIsOpenCvs) {
  Pipeline motion = pipeline("gray | diff | threshold 25 | open 5 | close 5");
  const cv::Mat square = cv::Mat::ones(5, 5, CV_8U);
  cv::Mat before;
  for (int frame = 0; frame < 3; ++frame) {
    cv::Mat now;
    cv::resize(noise(gray, {50, 20}, frame) / 3, now, {298, 121});
    cv::Mat mask = above(distance(now, frame == 0 ? now : before), 25);
    cv::morphologyEx(mask, mask, cv::MORPH_OPEN, square);
    cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, square);
    before = now.clone();
    cv::cvtColor(now, now, cv::COLOR_GRAY2RGB);
    EXPECT_TRUE(same_pixels(mat_of(motion(view_of(now, rgb24))), mask)) << frame;
    EXPECT_EQ(cv::countNonZero(mask) > 0, frame > 0);
  }
}

TEST_P(Filters, MatrixIsOpenCvsTransform) {
  const auto check = [](std::string_view text, Format format, const cv::Matx34d& rows, double tolerance) {
    expect_like(text, format, odd_sizes, tolerance, [&](const cv::Mat& input) {
      cv::Mat result;
      cv::transform(as_double(input), result, rows);
      return clamped(result, peak_of(format));
    });
  };
  const std::string_view correction = "matrix 1.6,-0.4,-0.2, -0.3,1.5,-0.2, 0,-0.5,1.5";
  const cv::Matx34d rows(1.6, -0.4, -0.2, 0, -0.3, 1.5, -0.2, 0, 0, -0.5, 1.5, 0);
  check(correction, rgb24, rows, rounding);
  check(correction, rgb48le, rows, 4);  // 32 bits leave 14 for each weight's fraction.
  check("matrix 0,0,1,0, -1,0,0,255, 0,0,0,77", rgb24, {0, 0, 1, 0, -1, 0, 0, 255, 0, 0, 0, 77}, 0);
  check("matrix 16,16,-16,-2000, 1,1,1,65535, 1,1,1,-65535", rgb24,
        {16, 16, -16, -2000, 1, 1, 1, 65535, 1, 1, 1, -65535}, 0);
  // The rows are red, green and blue whatever their order in memory.
  check("matrix 0.5,0,0, 0,1,0, 1,0,0", bgr24, {0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0.5, 0}, rounding);
}

TEST_P(Filters, GammaEncodes) {
  const auto check = [](std::string_view text, Format format, auto curve) {
    const double peak = peak_of(format);
    expect_like(text, format, odd_sizes, rounding, [&](const cv::Mat& input) {
      cv::Mat_<double> values = as_double(input).reshape(1);
      for (double& value : values) value = peak * curve(value / peak);
      return values.reshape(input.channels());
    });
  };
  for (const Format format : {gray, rgb24, gray12, gray16le}) {
    check("gamma 2.2", format, [](double x) { return std::pow(x, 1 / 2.2); });
    check("gamma 0.5", format, [](double x) { return x * x; });
    check("gamma srgb", format,
          [](double x) { return x < 0.0031308 ? x * 12.92 : std::pow(x, 5.0 / 12) * 1.055 - 0.055; });
  }
}

TEST_P(Filters, SamplesAboveTheirDepthCountAsWhite) {
  const cv::Mat wild(3, 9, CV_16U, cv::Scalar(65535));
  EXPECT_EQ(cv::mean(run("gamma 2.2", wild, gray10))[0], 1023);
  EXPECT_EQ(cv::mean(run("convert gray", wild, gray10))[0], 255);
  EXPECT_EQ(cv::mean(run("convert gray16le", wild, gray10))[0], 65535);
  EXPECT_EQ(cv::mean(run("threshold otsu", wild, gray10))[0], 255);
}

TEST_P(Filters, LeaveAlphaAlone) {
  const Frame input = random_frame({bgra, {41, 30}});
  for (const char* text : {"erode 3", "sobel", "threshold 9", "diff", "gamma 2", "matrix 0,1,0,1,0,0,1,1,1"}) {
    const Frame output = run(text, input);
    ASSERT_EQ(output.type().format, bgra);
    EXPECT_TRUE(same_pixels(channels_of(output)[3], channels_of(input)[3])) << text;
  }
  const Frame deep = random_frame({rgba64le, {41, 30}});
  EXPECT_TRUE(
      same_pixels(channels_of(run("threshold 9", deep))[3], as_double(channels_of(deep)[3], 1.0 / 257), rounding));
}

TEST_P(Filters, MakeRgbOfYuvAndOfMosaics) {
  for (const Format format : {nv12, bayer_gbrg8}) {
    const Frame input = random_frame({format, {41, 30}});
    EXPECT_TRUE(same_pixels(mat_of(run("sobel", input)), sobel(mat_of(run("convert rgb24", input)), 255))) << format;
  }
}

FRAMELANE_ON_EACH_DEVICE(Filters);

}  // namespace
}  // namespace framelane::test
