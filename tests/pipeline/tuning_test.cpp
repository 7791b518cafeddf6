#include <gmock/gmock.h>

#include "framelane/error.hpp"
#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string after_setting(const std::string& text, const std::string& setting, const std::string& value) {
  Pipeline pipeline(text);
  pipeline.set(setting, value);
  return pipeline.text();
}

TEST(Setting, ChangesOneValueAndLeavesTheRestAsItWasTyped) {
  EXPECT_EQ(after_setting("gray|threshold  25 # low", "threshold", "otsu"), "gray|threshold  otsu # low");
  EXPECT_EQ(after_setting("open 3 | gray", "open.shape", " cross "), "open 3 shape=cross | gray");
  EXPECT_EQ(after_setting("open 3 shape = cross times=2", "open.shape", ""), "open 3 times=2");
  EXPECT_EQ(after_setting("debayer bilinear | gray", "debayer", ""), "debayer | gray");
  EXPECT_EQ(after_setting("erode 3 | erode 5", "erode:2", "7x1"), "erode 3 | erode 7x1");
  EXPECT_EQ(after_setting("matrix 1, 0,0,0,1,0,0,0,1", "matrix", "2,0,0, 0,1,0, 0,0,1"), "matrix 2,0,0, 0,1,0, 0,0,1");
}

TEST(Setting, RefusesAnythingButOneLegalValueAndStaysAsItWas) {
  const std::string text = "erode 3 | erode 5 | threshold 25";
  Pipeline pipeline(text);
  pipeline.prepare({Format::gray, {8, 8}});
  const auto expect_refusal = [&](const char* setting, const char* value, const char* phrase) {
    EXPECT_THAT([&] { pipeline.set(setting, value); }, ThrowsMessage<UsageError>(HasSubstr(phrase)));
    EXPECT_EQ(pipeline.text(), text);
  };
  expect_refusal("erode", "3", "erode:1, erode:2 or threshold");
  expect_refusal("threshold.levl", "3", "did you mean 'level'");
  expect_refusal("threshold", "30 | sobel", "not one value");
  expect_refusal("threshold", ";", "not one value");
  expect_refusal("threshold", "", "needs its level");
  expect_refusal("threshold", "256", "use 0 to 255");
}

class Tuning : public StepTest {
 protected:
  static cv::Mat frame(std::uint32_t seed) { return noise(Format::gray, {41, 9}, seed); }
  static cv::Mat through(Pipeline& steps, std::uint32_t seed) {
    return mat_of(steps(view_of(frame(seed), Format::gray))).clone();
  }
  static cv::Mat changed(std::uint32_t before, std::uint32_t after, int level) {
    cv::Mat distance;
    cv::absdiff(frame(before), frame(after), distance);
    return distance > level;
  }
};

TEST_P(Tuning, ANewValueHoldsFromTheNextFrameWithTheSameHistory) {
  Pipeline steps = pipeline("diff | threshold 25");
  through(steps, 1);
  steps.set("threshold", "90");
  EXPECT_TRUE(same_pixels(through(steps, 2), changed(1, 2, 90)));
}

TEST_P(Tuning, AHistoryCanBeRewoundCopiedAndHandedOn) {
  Pipeline steps = pipeline("diff | threshold 25");
  through(steps, 1);
  through(steps, 2);
  History after_two = steps.history().copy();
  steps.history().rewind();
  steps.history().rewind();
  EXPECT_TRUE(same_pixels(through(steps, 3), changed(1, 3, 25)));

  Pipeline other = pipeline("diff | threshold 60");
  other.history() = std::move(after_two);
  EXPECT_TRUE(same_pixels(through(other, 4), changed(2, 4, 60)));
}

TEST_P(Tuning, AHistoryOfAnotherSizeIsForgotten) {
  Pipeline steps = pipeline("crop 20x9 | diff");
  through(steps, 1);
  steps.set("crop", "28x9");
  EXPECT_EQ(cv::countNonZero(through(steps, 2)), 0);
  EXPECT_GT(cv::countNonZero(through(steps, 3)), 0);
}

FRAMELANE_ON_EACH_DEVICE(Tuning);

}  // namespace
}  // namespace framelane::test
