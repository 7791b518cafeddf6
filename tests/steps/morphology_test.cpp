#include <fmt/format.h>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

struct Operation {
  std::string_view step;
  Size window;
  std::string_view shape = "rect";
  int times = 1;

  [[nodiscard]] std::string text() const {
    return fmt::format("{} {}x{} shape={} times={}", step, window.width, window.height, shape, times);
  }

  cv::Mat operator()(const cv::Mat& input) const {
    const int kind = step == "erode"    ? cv::MORPH_ERODE
                     : step == "dilate" ? cv::MORPH_DILATE
                     : step == "open"   ? cv::MORPH_OPEN
                                        : cv::MORPH_CLOSE;
    const int form = shape == "rect" ? cv::MORPH_RECT : shape == "cross" ? cv::MORPH_CROSS : cv::MORPH_ELLIPSE;
    cv::Mat result;
    cv::morphologyEx(input, result, kind, cv::getStructuringElement(form, {window.width, window.height}), {-1, -1},
                     times);
    return result;
  }
};

class Morphology : public StepTest {
 protected:
  static void expect_like_opencv(std::initializer_list<Operation> operations, Format format = Format::gray,
                                 std::span<const Size> sizes = odd_sizes) {
    for (const Operation& operation : operations) expect_like(operation.text(), format, sizes, 0, operation);
  }
};

TEST_P(Morphology, Rectangles) {
  expect_like_opencv({{"erode", {3, 3}}, {"dilate", {21, 21}}, {"open", {7, 7}}, {"close", {5, 5}}}, Format::gray,
                     all_sizes);
}

TEST_P(Morphology, EvenAndFlatRectangles) {
  expect_like_opencv({{"erode", {1, 1}}, {"erode", {2, 2}}, {"dilate", {4, 7}}, {"open", {6, 1}}, {"close", {1, 8}}});
}

TEST_P(Morphology, Crosses) {
  expect_like_opencv({{"erode", {3, 3}, "cross"}, {"dilate", {9, 4}, "cross"}, {"open", {2, 5}, "cross"}});
}

TEST_P(Morphology, Ellipses) {
  expect_like_opencv({{"dilate", {15, 15}, "ellipse"}, {"erode", {8, 6}, "ellipse"}, {"close", {5, 11}, "ellipse"}});
}

TEST_P(Morphology, TimesIsOpenCvsIterations) {
  expect_like_opencv({{"erode", {4, 3}, "rect", 3}, {"open", {3, 3}, "cross", 2}, {"close", {5, 5}, "ellipse", 2}});
}

TEST_P(Morphology, ColourAndWords) {
  expect_like_opencv({{"open", {5, 5}}, {"dilate", {5, 5}, "ellipse"}}, Format::bgr24);
  expect_like_opencv({{"close", {9, 4}}, {"erode", {5, 5}, "cross"}}, Format::gray16le);
}

// On noise a large window would find the same extreme everywhere, whatever its shape.
TEST_P(Morphology, TheLargestWindowsHaveTheirShape) {
  cv::Mat dots = cv::Mat::zeros(300, 409, CV_8U);
  dots.at<std::uint8_t>(140, 150) = 200;
  dots.at<std::uint8_t>(290, 400) = 100;
  for (const Operation& operation : {Operation{"dilate", {255, 255}}, Operation{"dilate", {255, 254}, "cross"},
                                     Operation{"dilate", {255, 63}, "ellipse"}}) {
    EXPECT_TRUE(same_pixels(run(operation.text(), dots, Format::gray), operation(dots))) << operation.text();
  }
}

TEST_P(Morphology, OnlyARectangleRepeatedIsALargerOne) {
  const Frame input = random_frame({Format::gray, {41, 30}});
  for (const std::string shape : {"rect", "cross", "ellipse"}) {
    const bool same = same_pixels(run("erode 3 times=3 shape=" + shape, input), run("erode 7 shape=" + shape, input));
    EXPECT_EQ(same, shape == "rect") << shape;
  }
}

FRAMELANE_ON_EACH_DEVICE(Morphology);

TEST(MorphologyOnTheCpu, EverySmallElementIsOpenCvs) {
  cv::Mat dots = cv::Mat::zeros(40, 41, CV_8U);
  dots.at<std::uint8_t>(20, 20) = 255;
  dots.at<std::uint8_t>(1, 39) = 99;
  for (const std::string_view shape : {"rect", "cross", "ellipse"}) {
    for (int width = 1; width <= 18; ++width) {
      for (int height = 1; height <= 18; ++height) {
        const Operation dilation{"dilate", {width, height}, shape};
        Pipeline pipeline(dilation.text(), {.device = Device::cpu(), .threads = 1});
        EXPECT_TRUE(same_pixels(mat_of(pipeline(view_of(dots, Format::gray))), dilation(dots))) << dilation.text();
      }
    }
  }
}

}  // namespace
}  // namespace framelane::test
