#include <fmt/format.h>
#include <gmock/gmock.h>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Edges = StepTest;
using testing::HasSubstr;
using enum Format;

cv::Mat slope(const cv::Mat& input, bool across, int size) {
  cv::Mat result;
  cv::Sobel(as_double(input), result, CV_64F, across ? 1 : 0, across ? 0 : 1, size);
  return result;
}

std::string size_text(int size) { return size == cv::FILTER_SCHARR ? "scharr" : std::to_string(size); }

const std::array<std::pair<Format, int>, 7> sobels{
    {{gray, 3}, {gray, 5}, {gray, 7}, {gray, cv::FILTER_SCHARR}, {rgb24, 3}, {gray16le, 3}, {gray12, 7}}};

TEST_P(Edges, SobelAlongAnAxisIsSignedAndSaturated) {
  for (const auto& job : sobels) {
    for (const bool across : {true, false}) {
      const std::string text = fmt::format("sobel axis={} size={}", across ? 'x' : 'y', size_text(job.second));
      expect_like(text, job.first, odd_sizes, 0, [&](const cv::Mat& input) {
        cv::Mat result;
        slope(input, across, job.second).convertTo(result, CV_16S);
        return result;
      });
    }
  }
}

TEST_P(Edges, SobelJoinsTheAxesByEitherNorm) {
  for (const auto& [format, size] : sobels) {
    for (const Size extent : {Size{2, 2}, {281, 37}}) {
      // Faint, or the larger operators would saturate everywhere.
      const cv::Mat input = blobs(format, extent) / (size == 7 ? 64 : 4);
      const cv::Mat x = slope(input, true, size);
      const cv::Mat y = slope(input, false, size);
      cv::Mat length;
      cv::magnitude(x, y, length);
      const std::string text = "sobel size=" + size_text(size);
      EXPECT_TRUE(same_pixels(run(text, input, format), clamped(cv::abs(x) + cv::abs(y), peak_of(format)))) << text;
      EXPECT_TRUE(same_pixels(run(text + " norm=l2", input, format), clamped(length, peak_of(format)), rounding))
          << text;
    }
  }
}

TEST(SignedResults, GoOnlyToOutputsThatHoldThem) {
  const FrameType input{gray, {8, 8}};
  EXPECT_THAT(refusal_of("sobel axis=x | blur 3", input), HasSubstr("blur cannot take the signed numbers of grays16"));
  EXPECT_THAT(refusal_of("sobel axis=x | @x; diff @x", input), HasSubstr("diff cannot take"));
  EXPECT_THAT(refusal_of("sobel axis=x", input, {.formats = {gray, gray16le}}), HasSubstr(".raw"));
  EXPECT_THAT(refusal_of("", {grays16, {8, 8}}), HasSubstr("only a result"));
}

cv::Mat canny(const cv::Mat& input, double low, double high) {
  cv::Mat result;
  cv::Canny(input, result, low, high);
  return result;
}

TEST_P(Edges, CannyIsOpenCvs) {
  for (const Format format : {gray, rgb24}) {
    for (const Size size : {Size{1, 1}, {1, 6}, {9, 1}, {17, 2}, {281, 37}, {601, 203}}) {
      // Few levels make many ties.
      for (const cv::Mat& input : {noise(format, size), blobs(format, size), cv::Mat(blobs(format, size) / 32)}) {
        for (const auto& [low, high] : {std::pair{50.0, 150.0}, {3.0, 14.5}, {500.0, 100.0}, {0.0, 9000.0}}) {
          EXPECT_TRUE(
              same_pixels(run(fmt::format("canny low={} high={}", low, high), input, format), canny(input, low, high)))
              << format << ' ' << size << ' ' << low;
        }
      }
    }
  }
}

TEST_P(Edges, CannyFollowsAWeakEdgeOfAnyLength) {
  cv::Mat spiral(401, 601, CV_8U, cv::Scalar(0));
  std::vector<cv::Point> turns;
  for (int inset = 8; inset < 190; inset += 16) {
    turns.insert(turns.end(),
                 {{inset, inset}, {600 - inset, inset}, {600 - inset, 400 - inset}, {inset + 16, 400 - inset}});
  }
  cv::polylines(spiral, turns, false, 20, 5);
  EXPECT_EQ(cv::countNonZero(run("canny", spiral, gray)), 0);
  for (int step = 0; step < 12; ++step) spiral({100 + 4 * step, 0, 100 - 8 * step, 14}) *= 1.08;
  const cv::Mat expected = canny(spiral, 50, 150);
  ASSERT_GT(cv::countNonZero(expected), 10'000);
  EXPECT_TRUE(same_pixels(run("canny", spiral, gray), expected));
}

TEST_P(Edges, CannyOfWordsTakesLevelsInTheirCounts) {
  const cv::Mat bytes = blobs(gray, {281, 37});
  for (const auto& [format, factor] : {std::pair{gray10, 4}, {gray16le, 256}}) {
    cv::Mat words;
    bytes.convertTo(words, CV_16U, factor);
    EXPECT_TRUE(same_pixels(run(fmt::format("canny low={} high={}", 60 * factor, 200 * factor), words, format),
                            canny(bytes, 60, 200)));
    EXPECT_TRUE(same_pixels(run("canny", words, format), canny(bytes, 50, 150)));
  }
}

FRAMELANE_ON_EACH_DEVICE(Edges);

}  // namespace
}  // namespace framelane::test
