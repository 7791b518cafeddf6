#include <fmt/format.h>

#include <random>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using enum Format;

cv::Mat opencv_resize(const cv::Mat& input, Size size, int method) {
  cv::Mat result;
  cv::resize(input, result, {size.width, size.height}, 0, 0, method);
  return result;
}

std::string resize_text(Size size, std::string_view method) {
  return fmt::format("resize {}x{} {}{}", size.width, size.height, method.empty() ? "" : "method=", method);
}

struct Change {
  Size from;
  Size to;
};

/// Each way that an axis can go: the octaves, near them, steeply, and from or to one pixel.
constexpr std::array<Change, 12> changes{{{{33, 21}, {66, 42}},
                                          {{33, 21}, {65, 41}},
                                          {{33, 21}, {66, 21}},
                                          {{66, 42}, {33, 21}},
                                          {{66, 21}, {33, 21}},
                                          {{65, 41}, {33, 21}},
                                          {{281, 97}, {185, 65}},
                                          {{49, 31}, {297, 53}},
                                          {{97, 11}, {41, 29}},
                                          {{401, 203}, {9, 5}},
                                          {{1, 1}, {9, 4}},
                                          {{17, 9}, {1, 1}}}};

class Resize : public StepTest {
 protected:
  static void expect_like_opencv(Format format, Change change, std::string_view method, int flag, double tolerance) {
    expect_like(resize_text(change.to, method), format, {&change.from, 1}, tolerance,
                [&](const cv::Mat& input) { return opencv_resize(input, change.to, flag); });
  }
};

TEST_P(Resize, LinearIsOpenCvs) {
  for (const Change change : changes) expect_like_opencv(gray, change, "linear", cv::INTER_LINEAR, 1);
}

TEST_P(Resize, AreaIsOpenCvs) {
  for (const Change change : changes) expect_like_opencv(gray, change, "area", cv::INTER_AREA, 1);
}

TEST_P(Resize, AreaEnlargesByOverlapEvenWhereOpenCvSlips) {
  expect_like("resize 90x3 method=area", gray, {{{81, 3}}}, rounding, [](const cv::Mat& input) {
    cv::Mat tenths;
    cv::repeat(as_double(input).reshape(1, 81 * 3), 1, 10, tenths);
    cv::Mat means;
    cv::reduce(tenths.reshape(1, 90 * 3), means, 1, cv::REDUCE_AVG);
    return means.reshape(1, 3);
  });
}

TEST_P(Resize, TakesWordsAndEveryChannel) {
  for (const Format format : {gray12, bgr24, rgba}) {
    for (const Change change : {changes[0], changes[7]}) expect_like_opencv(format, change, "", cv::INTER_LINEAR, 1);
    for (const Change change : {changes[3], changes[6]}) expect_like_opencv(format, change, "", cv::INTER_AREA, 1);
  }
  for (const Change change : {changes[3], changes[6], changes[9]}) {
    expect_like_opencv(rgb48le, change, "", cv::INTER_AREA, 1);
  }
}

// Where a pixel's centre falls between two inputs of an even row, old versions of OpenCV take the other one.
TEST_P(Resize, NearestIsOpenCvsExactOne) {
  for (const Change change : changes) {
    if (change.from.width % 2 == 1) expect_like_opencv(gray, change, "nearest", cv::INTER_NEAREST_EXACT, 0);
  }
  const cv::Mat cells = (cv::Mat_<std::uint8_t>(2, 4) << 1, 2, 3, 4, 5, 6, 7, 8);
  EXPECT_TRUE(same_pixels(run("resize 2x1 method=nearest", cells, gray), (cv::Mat_<std::uint8_t>(1, 2) << 6, 8)));
}

TEST_P(Resize, TwoPixelsBecomeFour) {
  const cv::Mat row = (cv::Mat_<std::uint8_t>(1, 2) << 0, 100);
  EXPECT_TRUE(same_pixels(run("resize 4x1", row, gray), (cv::Mat_<std::uint8_t>(1, 4) << 0, 25, 75, 100)));
}

TEST_P(Resize, ChoosesItsMethodForEachAxis) {
  expect_like("resize 41x29", gray, {{{97, 11}}}, 0.55, [](const cv::Mat& input) {
    return opencv_resize(opencv_resize(as_double(input), {41, 11}, cv::INTER_AREA), {41, 29}, cv::INTER_LINEAR);
  });
}

TEST_P(Resize, AveragesTheLongestRowExactly) {
  expect_like("resize 1x1", gray, {{{max_side, 3}, {1, max_side}}}, rounding,
              [](const cv::Mat& input) { return cv::Mat(1, 1, CV_64F, cv::mean(input)); });
}

TEST_P(Resize, KeepsChromaWhereItsSitingSays) {
  // U is a ramp that gives each sample's position, which linear interpolation must preserve.
  const Size from{32, 8};
  for (const Siting siting : {Siting::left, Siting::centre}) {
    const double margin = siting == Siting::left ? 0.5 : 1;
    const Frame input = random_frame({yuv420p10le, from, {.siting = siting}});
    const PlaneView u = input.view().planes[1];
    cv::Mat ramp(from.height / 2, from.width / 2, CV_16U, u.data, u.stride);
    for (int x = 0; x < ramp.cols; ++x) ramp.col(x) = 30 * (2 * x + margin);

    for (const Size to : {Size{64, 16}, Size{88, 10}}) {
      const Frame output = run(resize_text(to, ""), input);
      EXPECT_EQ(output.type().colour.siting, siting);
      const cv::Mat moved = channels_of(output)[1];
      for (int x = 2; x < moved.cols - 3; ++x) {
        EXPECT_NEAR(moved.at<std::uint16_t>(1, x), 30 * (2 * x + margin) * from.width / to.width, rounding) << x;
      }
    }
  }
}

FRAMELANE_ON_EACH_DEVICE(Resize);

/// Where an output starts exactly on an input, INTER_AREA's product of doubles can fall just short of it when
/// enlarging, and OpenCV then shows a pixel that is not under the output at all.
bool opencv_slips(int from, int to) {
  const double scale = 1 / (1.0 * to / from);
  for (int x = 0; x < to; ++x) {
    if (static_cast<int>(x * scale) != x * from / to) return true;
  }
  return false;
}

TEST(ResizeOnTheCpu, AgreesWithOpenCvAtRandomRatios) {
  std::mt19937 random(7);
  const auto side = [&] { return 1 + static_cast<int>(random() % 90); };
  for (int turn = 0; turn < 300; ++turn) {
    const Size from{side() | 1, side() | 1};
    const Size to{side(), side()};
    const cv::Mat input = noise(gray, from, turn);
    const auto check = [&](std::string_view method, int flag, double tolerance) {
      Pipeline pipeline(resize_text(to, method), {.device = Device::cpu(), .threads = 1});
      EXPECT_TRUE(same_pixels(mat_of(pipeline(view_of(input, gray))), opencv_resize(input, to, flag), tolerance))
          << method << " from " << from << " to " << to;
    };
    check("nearest", cv::INTER_NEAREST_EXACT, 0);
    check("linear", cv::INTER_LINEAR, 1);
    const bool shrinks = to.width <= from.width && to.height <= from.height;
    if (shrinks || !(opencv_slips(from.width, to.width) || opencv_slips(from.height, to.height))) {
      check("area", cv::INTER_AREA, 1);
    }
  }
}

TEST(ResizeSize, FollowsTheAspectWhereASideIsLeftOut) {
  const auto size_after = [](std::string_view text, Size input) {
    return Pipeline(text).output_types({gray, input}).front().size;
  };
  EXPECT_EQ(size_after("resize 1280x", {1920, 1080}), (Size{1280, 720}));
  EXPECT_EQ(size_after("resize x720", {1920, 1080}), (Size{1280, 720}));
  EXPECT_EQ(size_after("resize short=256", {1920, 1080}), (Size{455, 256}));
  EXPECT_EQ(size_after("resize short=256", {500, 751}), (Size{256, 385}));
  EXPECT_EQ(size_after("resize 10x", {1000, 3}), (Size{10, 1}));
}

using Crop = StepTest;

TEST_P(Crop, IsExactAndCentredUnlessTold) {
  const auto check = [](std::string_view text, Format format, const cv::Rect& part) {
    expect_like(text, format, {{{281, 37}}}, 0, [&](const cv::Mat& input) { return input(part).clone(); });
  };
  check("crop 100x20", gray, {90, 8, 100, 20});
  check("crop 100x20 x=181", rgb24, {181, 8, 100, 20});
  check("crop 1x1 x=0 y=36", gray16le, {0, 36, 1, 1});
  check("crop 281x37", rgba, {0, 0, 281, 37});
}

TEST_P(Crop, AMosaicsOrderFollowsTheOffset) {
  const Frame input = random_frame({bayer_rggb8, {41, 30}});
  EXPECT_EQ(run("crop 17x9 x=1 y=0", input).type().format, bayer_grbg8);
  EXPECT_EQ(run("crop 17x9 x=2 y=3", input).type().format, bayer_gbrg8);
  const cv::Mat inner = mat_of(run("crop 17x9 x=5 y=7 | debayer", input))(cv::Rect(2, 2, 13, 5));
  EXPECT_TRUE(same_pixels(inner.clone(), mat_of(run("debayer", input))(cv::Rect(7, 9, 13, 5)).clone()));
}

TEST_P(Crop, SubsampledChromaStaysOrBecomesWhole) {
  const Frame input = random_frame({nv12, {41, 30}});
  const Frame even = run("crop 17x9 x=4 y=6", input);
  EXPECT_EQ(even.type().format, nv12);
  EXPECT_TRUE(same_pixels(channels_of(even)[2], channels_of(input)[2](cv::Rect(2, 3, 9, 5)).clone()));

  const Frame odd = run("crop 17x9 x=4 y=7", input);
  const std::vector<cv::Mat> whole = channels_of(run("convert yuv444p", input));
  EXPECT_EQ(odd.type().format, yuv444p);
  for (const int channel : {0, 1, 2}) {
    EXPECT_TRUE(same_pixels(channels_of(odd)[channel], whole[channel](cv::Rect(4, 7, 17, 9)).clone()));
  }
}

TEST_P(Crop, AnEvenSizeRepeatsTheLastColumnAndRow) {
  for (const Size size : odd_sizes) {
    const Frame input = random_frame({yuv420p, size});
    const std::vector<cv::Mat> output = channels_of(run("", input, {.even_size = true}));
    std::vector<cv::Mat> expected = channels_of(input);
    cv::copyMakeBorder(expected[0], expected[0], 0, size.height % 2, 0, size.width % 2, cv::BORDER_REPLICATE);
    for (const int channel : {0, 1, 2}) EXPECT_TRUE(same_pixels(output[channel], expected[channel])) << size;
  }
}

FRAMELANE_ON_EACH_DEVICE(Crop);

}  // namespace
}  // namespace framelane::test
