#include "analysis/fixture.hpp"

namespace framelane::test {
namespace {

class Backdrop : public StepTest {
 protected:
  /// A grainy scene in this light, with a dark box if there is one. Returns the mask, which must be the CPU's too.
  cv::Mat see(Pipeline& steps, double light, cv::Rect box = {}) {
    cv::Mat scene = as_double(texture({161, 120}), 0.5, 50);
    scene(box) = 15;
    cv::Mat grain(scene.size(), CV_64F);
    random_.fill(grain, cv::RNG::NORMAL, 0, 2);
    cv::Mat(scene * light + grain).convertTo(scene, CV_8U);
    if (!plain_) plain_.emplace(steps.text(), PipelineOptions{.device = Device::cpu(), .threads = 1});
    const Frame mask = steps(view_of(scene, Format::gray));
    EXPECT_TRUE(same_pixels(mask, (*plain_)(view_of(scene, Format::gray))));
    return mat_of(mask).clone();
  }

  static testing::AssertionResult is_just(const cv::Mat& mask, cv::Rect box) {
    cv::Mat expected = cv::Mat::zeros(mask.size(), CV_8U);
    expected(box) = 255;
    return same_pixels(mask, expected);
  }

 private:
  cv::RNG random_{1};
  std::optional<Pipeline> plain_;
};

TEST_P(Backdrop, RidesOutChangesOfExposureAndStillSeesWhatMoves) {
  Pipeline steps = pipeline("background");
  EXPECT_TRUE(is_just(see(steps, 1), {}));
  int left = 0;
  for (const double light : {1.0, 1.0, 1.5, 1.8, 0.7, 0.6, 0.65, 1.0}) {
    const cv::Rect box(left += 10, 30, 60, 70);
    EXPECT_TRUE(is_just(see(steps, light, box), box)) << light;
  }
}

TEST_P(Backdrop, StartsAfreshAfterAFadeFromBlackAndWhenTheLightIsSwitched) {
  Pipeline steps = pipeline("background");
  for (const double light : {0.0, 0.2, 0.6, 1.0, 0.04, 0.04, 1.0}) EXPECT_TRUE(is_just(see(steps, light), {})) << light;
  const cv::Rect box(40, 30, 25, 20);
  EXPECT_TRUE(is_just(see(steps, 1, box), box));
}

TEST_P(Backdrop, ForgetsWhatHasParked) {
  Pipeline steps = pipeline("background forget=12");
  const cv::Rect box(40, 30, 25, 20);
  see(steps, 1);
  for (int frame = 0; frame < 20; ++frame)
    EXPECT_TRUE(is_just(see(steps, 1, box), frame < 12 ? box : cv::Rect{})) << frame;
}

TEST_P(Backdrop, TellsColoursOfOneBrightnessApart) {
  Pipeline steps = pipeline("background");
  cv::Mat picture(40, 41, CV_8UC3, cv::Scalar(100, 100, 100));
  std::ignore = steps(view_of(picture, Format::rgb24));
  const cv::Rect box(5, 6, 7, 8);
  picture(box) = cv::Scalar(100, 90, 150);
  EXPECT_TRUE(is_just(mat_of(steps(view_of(picture, Format::rgb24))), box));
}

FRAMELANE_ON_EACH_DEVICE(Backdrop);

}  // namespace
}  // namespace framelane::test
