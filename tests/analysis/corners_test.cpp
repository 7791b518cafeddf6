#include <fmt/format.h>

#include <opencv2/features2d.hpp>

#include "analysis/fixture.hpp"

namespace framelane::test {
namespace {

using Corners = StepTest;

/// Where framelane looks.
cv::Mat inside(const cv::Mat& picture) {
  cv::Mat mask = cv::Mat::zeros(picture.size(), CV_8U);
  mask(cv::Rect(4, 4, picture.cols - 8, picture.rows - 8)) = 255;
  return mask;
}

TEST_P(Corners, AreOpenCvsGoodFeaturesInTheirOrder) {
  const cv::Mat picture = texture({417, 301});
  for (const bool harris : {false, true}) {
    for (const auto& [most, distance] : {std::pair{150, 10}, {40, 33}, {700, 0}, {10000, 5}}) {
      const std::string text = fmt::format("corners max={} distance={} quality=0.02 method={}", most, distance,
                                           harris ? "harris" : "shi-tomasi");
      SCOPED_TRACE(text);
      std::vector<cv::Point2f> expected;
      std::vector<float> scores;
      cv::goodFeaturesToTrack(picture, expected, most, 0.02, distance, inside(picture), scores, 3, 3, harris);
      Measurer measure(text, device());
      const std::span<const Corner> found = measure(picture).corners();
      ASSERT_EQ(found.size(), expected.size());
      // Rounding may put two that are all but equal in the other order.
      for (std::size_t i = 0; i < found.size(); ++i) {
        EXPECT_NEAR(found[i].score, scores[i], 1e-4 * scores[i]);
        const auto is_it = [&](cv::Point2f pixel) {
          return std::abs(pixel.x - found[i].x) <= 0.5 && std::abs(pixel.y - found[i].y) <= 0.5;
        };
        ASSERT_TRUE(std::ranges::any_of(expected, is_it)) << i;
      }
    }
  }
}

TEST_P(Corners, ByFastHaveOpenCvsScores) {
  const cv::Mat picture = noise(Format::gray, {201, 99});
  std::vector<cv::KeyPoint> expected;
  cv::FAST(picture, expected, 40);
  Measurer measure("corners method=fast distance=0 max=10000", device());
  const std::span<const Corner> found = measure(picture).corners();
  ASSERT_GT(expected.size(), 500);
  for (const cv::KeyPoint& point : expected) {
    if (inside(picture).at<std::uint8_t>(point.pt) == 0) continue;
    // OpenCV's is the highest threshold that still finds it, which is one less.
    EXPECT_TRUE(std::ranges::any_of(found, [&](const Corner& corner) {
      return std::abs(corner.x - point.pt.x) <= 0.5 && std::abs(corner.y - point.pt.y) <= 0.5 &&
             corner.score == point.response + 1;
    })) << point.pt;
  }
}

TEST_P(Corners, ThatAreTiedGoByPositionAndLieBetweenThePixels) {
  Measurer measure("corners max=300 distance=8", device());
  for (int run = 0; run < 3; ++run) {
    const std::span<const Corner> found = measure(checkerboard({640, 480}, 10)).corners();
    ASSERT_EQ(found.size(), 300);
    for (int i = 0; i < 300; ++i) {
      ASSERT_THAT(found[i], testing::FieldsAre(9.5 + 10 * (i % 63), 9.5 + 10 * std::floor(i / 63.0), found[0].score))
          << i;
    }
  }
}

TEST_P(Corners, ThatAreTiedAndCrowdedAreThinnedFromTheFirstOn) {
  // Each hangs on the one before it, in chains of several hundred.
  Measurer measure("corners max=10000 distance=9", device());
  const std::span<const Corner> found = measure(checkerboard({2000, 100}, 5)).corners();
  ASSERT_EQ(found.size(), 200 * 10);
  for (int i = 0; i < 2000; ++i)
    ASSERT_THAT(found[i], testing::FieldsAre(4.5 + 10 * (i % 200), 4.5 + 10 * std::floor(i / 200.0), testing::_)) << i;
}

TEST_P(Corners, OfABlankOrTinyFrameAreNoneAndTheNextFrameHasThem) {
  for (const char* text : {"corners", "corners method=fast", "corners | track"}) {
    Measurer measure(text, device());
    for (const Size size : {Size{1, 1}, Size{9, 8}}) EXPECT_EQ(measure(noise(Format::gray, size)).count(), 0) << text;
    EXPECT_EQ(measure(cv::Mat(120, 161, CV_8U, cv::Scalar(77))).count(), 0) << text;
    EXPECT_GT(measure(texture({161, 120})).count(), 50) << text;
    EXPECT_EQ(measure(cv::Mat(120, 161, CV_8U, cv::Scalar(77))).count(), 0) << text;
  }
}

FRAMELANE_ON_EACH_DEVICE(Corners);

}  // namespace
}  // namespace framelane::test
