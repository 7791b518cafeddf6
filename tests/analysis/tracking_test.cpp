#include <fmt/format.h>

#include <map>
#include <numbers>
#include <opencv2/video.hpp>
#include <set>

#include "analysis/fixture.hpp"
#include "framelane/still.hpp"
#include "support/corpus.hpp"

namespace framelane::test {
namespace {

using Tracking = StepTest;

/// As a matrix for a picture of this size.
cv::Matx23d matrix_of(const Motion& motion, cv::Size size) {
  const double a = motion.scale * std::cos(motion.angle * std::numbers::pi / 180);
  const double b = motion.scale * std::sin(motion.angle * std::numbers::pi / 180);
  const double x = (size.width - 1) / 2.0;
  const double y = (size.height - 1) / 2.0;
  return {a, -b, x - a * x + b * y + motion.dx, b, a, y - b * x - a * y + motion.dy};
}

/// The middle of a picture after the motion, with noise of two levels.
cv::Mat seen(const cv::Mat& whole, const Motion& motion, double gain = 1, double offset = 0) {
  constexpr int margin = 48;
  cv::Mat moved;
  cv::warpAffine(as_double(whole, gain, offset), moved, matrix_of(motion, whole.size()), whole.size(),
                 cv::INTER_LANCZOS4, cv::BORDER_REFLECT);
  cv::Mat grain(moved.size(), CV_64F);
  cv::RNG(std::llround(1000 * motion.dx) + 99'000).fill(grain, cv::RNG::NORMAL, 0, 2);
  cv::Mat(moved + grain)(cv::Rect(margin, margin, whole.cols - 2 * margin, whole.rows - 2 * margin))
      .convertTo(moved, CV_8U);
  return moved;
}

std::vector<cv::Mat> photographs() {
  std::vector<cv::Mat> all;
  for (const char* file :
       {"kodak/kodim05.png", "kodak/kodim08.png", "kodak/kodim21.png", "kodak/kodim23.png", "photos/coffee.png"}) {
    cv::cvtColor(mat_of(read_still(corpus() / file)), all.emplace_back(), cv::COLOR_RGB2GRAY);
  }
  return all;
}

struct Score {
  std::vector<double> errors;
  int points = 0;

  /// One that is over a pixel off is as good as lost.
  void add(std::optional<cv::Point2d> found, cv::Point2d truth) {
    ++points;
    if (found && cv::norm(*found - truth) <= 1) errors.push_back(cv::norm(*found - truth));
  }
  [[nodiscard]] double lost() const { return 1 - static_cast<double>(errors.size()) / points; }
  [[nodiscard]] double median() {
    std::ranges::sort(errors);
    return errors.at(errors.size() / 2);
  }
};

struct Trial {
  Motion motion;
  double gain = 1;
  double offset = 0;
};

TEST_P(Tracking, IsAtLeastAsGoodAsOpenCvOnPhotographsThatMoveInKnownWays) {
  FRAMELANE_SKIP_WITHOUT_CORPUS();
  const std::vector<cv::Mat> pictures = photographs();
  for (const Trial& trial : std::vector<Trial>{{{0.3, -0.6}},
                                               {{7.4, 3.2}},
                                               {{-21.2, 21.2}},
                                               {{30, 0}, 1.15, -8},
                                               {{2.5, 1.5}, 0.75, 10},
                                               {{1, -2, 1.5}},
                                               {{-3, 0.5, 0, 1.025}},
                                               {{12.3, -9.1, -1, 0.985}, 0.9}}) {
    Score ours;
    Score theirs;
    for (const cv::Mat& picture : pictures) {
      const cv::Mat first = seen(picture, {});
      const cv::Mat second = seen(picture, trial.motion, trial.gain, trial.offset);
      Measurer measure("corners max=300 | track", device());
      std::vector<cv::Point2f> starts;
      for (const Track& track : measure(first).tracks()) starts.emplace_back(track.x, track.y);
      std::map<std::int64_t, cv::Point2d> ends;
      for (const Track& track : measure(second).tracks()) ends[track.id] = {track.x, track.y};
      std::vector<cv::Point2f> peer_ends;
      std::vector<std::uint8_t> peer_has;
      cv::calcOpticalFlowPyrLK(first, second, starts, peer_ends, peer_has, cv::noArray());
      for (int i = 0; i < std::ssize(starts); ++i) {
        const cv::Point2d truth(matrix_of(trial.motion, first.size()) * cv::Vec3d(starts[i].x, starts[i].y, 1));
        if (!cv::Rect2d(0, 0, first.cols - 1, first.rows - 1).contains(truth)) continue;
        ours.add(ends.contains(i) ? std::optional(ends[i]) : std::nullopt, truth);
        theirs.add(peer_has[i] != 0 ? std::optional<cv::Point2d>(peer_ends[i]) : std::nullopt, truth);
      }
    }
    const Motion& motion = trial.motion;
    const std::string figures =
        fmt::format("shift {},{} angle {} scale {} gain {}: error {:.3f} against {:.3f}, lost {:.1f}% against {:.1f}%",
                    motion.dx, motion.dy, motion.angle, motion.scale, trial.gain, ours.median(), theirs.median(),
                    100 * ours.lost(), 100 * theirs.lost());
    fmt::print("{}\n", figures);
    EXPECT_LT(ours.median(), 0.1) << figures;
    EXPECT_LE(ours.median(), theirs.median()) << figures;
    EXPECT_LE(ours.lost(), theirs.lost()) << figures;
  }
}

TEST_P(Tracking, FindsTheFramesMotionWhileAQuarterOfItMovesOnItsOwn) {
  FRAMELANE_SKIP_WITHOUT_CORPUS();
  double worst_shift = 0;
  double worst_angle = 0;
  for (const cv::Mat& picture : photographs()) {
    for (const Motion& motion : std::vector<Motion>{{4.3, -2.6, 0.8, 1.01}, {-25, 14.5, -0.4, 0.99}}) {
      const cv::Mat second = seen(picture, motion, 1.1);
      const cv::Rect quarter(0, second.rows / 2, second.cols / 2, second.rows / 2);
      seen(picture, {-6, 5})(quarter).copyTo(second(quarter));
      Measurer measure("corners | track", device());
      EXPECT_FALSE(measure(seen(picture, {})).motion());
      const Motion found = measure(second).motion().value();
      worst_shift = std::max(worst_shift, std::hypot(found.dx - motion.dx, found.dy - motion.dy));
      worst_angle = std::max(worst_angle, std::abs(found.angle - motion.angle));
      EXPECT_NEAR(found.scale, motion.scale, 0.001);
      EXPECT_GT(found.inliers, 50);
    }
  }
  fmt::print("at worst {:.3f} pixels and {:.4f} degrees\n", worst_shift, worst_angle);
  EXPECT_LT(worst_shift, 0.1);
  EXPECT_LT(worst_angle, 0.05);
}

TEST_P(Tracking, EndsWhatLeavesTheFrameRefillsWhatIsBareAndNeverUsesAnIdAgain) {
  const cv::Mat strip = texture({900, 160});
  Measurer measure("corners max=120 | track", device());
  struct Start {
    Track track;
    int frame;
  };
  std::map<std::int64_t, Start> starts;
  std::set<std::int64_t> alive;
  for (int frame = 0; frame < 40; ++frame) {
    Measurements& found = measure(strip(cv::Rect(9 * frame, 0, 240, 160)));
    ASSERT_GT(found.count(), 100);
    ASSERT_LE(found.count(), 120);
    std::set<std::int64_t> now;
    for (const Track& track : found.tracks()) {
      const auto [known, is_new] = starts.try_emplace(track.id, Start{track, frame});
      ASSERT_TRUE(now.insert(track.id).second && (is_new || alive.contains(track.id)));
      ASSERT_EQ(track.age, frame - known->second.frame);
      ASSERT_GE(track.x, 0);
      ASSERT_NEAR(track.x, known->second.track.x - 9 * track.age, 1);
      const auto is_crowded = [&](const Track& other) {
        return other.id != track.id && std::hypot(other.x - track.x, other.y - track.y) < 8.5;
      };
      ASSERT_FALSE(is_new && std::ranges::any_of(found.tracks(), is_crowded));
    }
    alive = now;
    if (frame > 0) {
      EXPECT_NEAR(found.motion().value().dx, -9, 0.02);
    }
  }
  EXPECT_GT(*alive.begin(), 119);
  EXPECT_TRUE(std::ranges::any_of(starts, [](const auto& start) { return start.second.frame > 30; }));
}

TEST_P(Tracking, AcrossACutHasNoMotion) {
  Measurer measure("corners | track", device());
  measure(texture({320, 240}, 1));
  EXPECT_FALSE(measure(texture({320, 240}, 2)).motion());
  EXPECT_THAT(measure(texture({320, 240}, 2)).motion(),
              testing::Optional(testing::FieldsAre(0, 0, 0, 1, testing::Gt(200))));
}

FRAMELANE_ON_EACH_DEVICE(Tracking);

}  // namespace
}  // namespace framelane::test
