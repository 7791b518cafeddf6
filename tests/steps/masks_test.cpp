#include <fmt/format.h>
#include <gmock/gmock.h>

#include "files/workspace.hpp"
#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Masks = StepTest;
using testing::HasSubstr;
using enum Format;

void write_pnm(const std::string& path, const cv::Mat& bytes) {
  Workspace::write(path, fmt::format("P{}\n{} {}\n255\n", bytes.channels() == 1 ? 5 : 6, bytes.cols, bytes.rows) +
                             std::string(bytes.datastart, bytes.dataend));
}

TEST_P(Masks, ZeroWhereTheOtherIsBlack) {
  for (const Format format : {gray, rgb24, gray12}) {
    expect_like("threshold 200 | @bright; @in | mask @bright", format, odd_sizes, 0, [](const cv::Mat& input) {
      cv::Mat brightest;
      cv::reduce(as_double(input).reshape(1, static_cast<int>(input.total())), brightest, 1, cv::REDUCE_MAX);
      cv::Mat result = cv::Mat::zeros(input.size(), input.type());
      input.copyTo(result, brightest.reshape(1, input.rows) > 200);
      return result;
    });
  }
  EXPECT_THAT(refusal_of("resize 4x4 | @small; mask @small", {gray, {8, 8}}),
              HasSubstr("@small is 4x4 and its input 8x8"));
}

TEST_P(Masks, LoadGivesEveryFrameAStill) {
  const Workspace workspace;
  const cv::Mat zone = noise(gray, {41, 9}) / 255;
  const cv::Mat reference = noise(rgb24, {41, 9}, 7);
  write_pnm("zone #1 (left; top).pgm", zone);
  write_pnm("it's.ppm", reference);
  Pipeline steps = pipeline("load 'zone #1 (left; top).pgm' | @zone; load it's.ppm | @empty; diff @empty | mask @zone");
  for (const int frame : {1, 2}) {
    const cv::Mat input = noise(rgb24, {41, 9}, frame);
    cv::Mat expected;
    cv::absdiff(input, reference, expected);
    expected.setTo(0, zone == 0);
    EXPECT_TRUE(same_pixels(mat_of(steps(view_of(input, rgb24))), expected));
  }
}

TEST_P(Masks, LoadSeesAFileThatHasChanged) {
  const Workspace workspace;
  for (const Size size : {Size{8, 4}, {16, 4}}) {
    write_pnm("a.pgm", noise(gray, size));
    EXPECT_TRUE(same_pixels(run("load \"a.pgm\"", noise(gray, {2, 2}), gray), noise(gray, size)));
  }
}

TEST(Load, SaysWhatIsWrong) {
  const Workspace workspace;
  Workspace::write("text.png", "not a picture");
  const auto refusal = [](const char* text) { return refusal_of(text, {gray, {8, 8}}); };
  EXPECT_THAT(refusal("load gone.png"), HasSubstr("cannot read gone.png: No such file"));
  EXPECT_THAT(refusal("load ."), HasSubstr("not a plain file"));
  EXPECT_THAT(refusal("load text.png"), HasSubstr("text.png"));
  EXPECT_THAT(refusal("load my zone.png"), HasSubstr("in quotes"));
  EXPECT_THAT(refusal("load 'my zone.png"), HasSubstr("not closed"));
  EXPECT_THAT(refusal("gray | load zone.png"), HasSubstr("starts a chain"));
}

FRAMELANE_ON_EACH_DEVICE(Masks);

}  // namespace
}  // namespace framelane::test
