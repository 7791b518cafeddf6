#include <fmt/format.h>

#include <opencv2/imgproc.hpp>
#include <sstream>

#include "live/background.hpp"
#include "support/devices.hpp"
#include "support/opencv.hpp"

namespace framelane::test {
namespace {

cv::Mat noise(int type, int most, int seed = 1) {
  cv::Mat picture(48, 64, type);
  cv::RNG(seed).fill(picture, cv::RNG::UNIFORM, 0, most + 1);
  return picture;
}

std::string bytes_in(const cv::Mat& picture) { return {picture.ptr<char>(), picture.total() * picture.elemSize()}; }

/// The window is driven as a user would, on an X server of the test's own.
class Window : public OnEachDevice, public Workspace {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    if (IsSkipped()) return;
    if (shell("command -v Xvfb && command -v xdotool && command -v xwd").status != 0)
      GTEST_SKIP() << "needs Xvfb, xdotool and xwd";
    server_.emplace("Xvfb", "Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset");
    display_ = "DISPLAY=:" + server_->first_line();
  }

  void TearDown() override {
    program_.reset();
    if (server_) server_->end(SIGTERM);
  }

  void start(const std::string& arguments, const std::string& preloaded = "") {
    program_.emplace("framelane", fmt::format(R"({} LD_PRELOAD="$programs/keep_loaded {}" )"
                                              R"(ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" )"
                                              "framelane run --device {} {}",
                                              display_, preloaded, name(device()), arguments));
  }

  void xdotool(const std::string& arguments) const { ok(fmt::format("{} xdotool {}", display_, arguments)); }

  [[nodiscard]] cv::Mat screen() const {
    std::string dump = ok(display_ + " xwd -root -silent");
    const cv::Mat pixels(720, 1280, CV_8UC4, dump.data() + dump.size() - std::size_t{4} * 1280 * 720);
    cv::Mat rgb;
    cv::cvtColor(pixels, rgb, cv::COLOR_BGRA2RGB);
    return rgb;
  }

  /// Where the screen has exactly this picture.
  [[nodiscard]] static std::optional<cv::Point> find(const cv::Mat& shot, cv::Mat picture) {
    if (picture.channels() == 1) cv::cvtColor(picture, picture, cv::COLOR_GRAY2RGB);
    const std::string all = bytes_in(shot);
    const std::string row = bytes_in(picture.row(0));
    for (std::size_t at = all.find(row); at != std::string::npos; at = all.find(row, at + 1)) {
      const cv::Rect place({static_cast<int>(at / 3 % shot.cols), static_cast<int>(at / 3 / shot.cols)},
                           picture.size());
      if (place.br().x <= shot.cols && place.br().y <= shot.rows && cv::norm(shot(place), picture) == 0)
        return place.tl();
    }
    return std::nullopt;
  }

  /// Presses the key for one screen pixel a pixel until the picture is there.
  [[nodiscard]] std::optional<cv::Point> shows(const cv::Mat& picture) const {
    std::optional<cv::Point> place;
    std::ignore = eventually([&] {
      xdotool("key 1");
      return (place = find(screen(), picture)).has_value();
    });
    return place;
  }

  Outcome escape() {
    xdotool("key Escape");
    return program().end();
  }

  Background& program() { return program_.value(); }

 private:
  std::optional<Background> server_;
  std::string display_;
  std::optional<Background> program_;
};

TEST_P(Window, AStillStaysUpWithEveryOutputSideBySideAndFollowsADraggedSlider) {
  const cv::Mat colour = noise(CV_8UC3, 255);
  write("in.raw", bytes_in(colour));
  start("in.raw 'threshold 25' --format rgb24 --size 64x48 -o @in=window -o window -o first.raw");
  const std::optional<cv::Point> left = shows(colour);
  const std::optional<cv::Point> right = shows(colour > 25);
  ASSERT_TRUE(left && right);
  EXPECT_EQ(left->y, right->y);
  EXPECT_GT(right->x, left->x + 64);

  cv::Mat after;
  const auto level_shown = [&] {
    after = screen()(cv::Rect(*right, colour.size()));
    for (int level = 0; level < 256; ++level) {
      if (cv::norm(after, colour > level) == 0) return level;
    }
    return -1;
  };
  xdotool("mousemove 30 76 sleep 0.2 mousedown 1 sleep 0.2 mousemove 70 76");
  ASSERT_TRUE(eventually([&] { return level_shown() > 80; }));
  xdotool("mousemove 130 76");
  ASSERT_TRUE(eventually([&] { return level_shown() > 180; }));
  const int level = level_shown();
  xdotool("mouseup 1");
  const Outcome outcome = escape();
  EXPECT_TRUE(ends_with(outcome, 0, {fmt::format("tuned pipeline: 'threshold {}'", level)}));
  EXPECT_TRUE(same_bytes(read("first.raw"), bytes_in(colour > 25)));
}

TEST_P(Window, ZoomsAboutTheMouseAndSavesTheFrameWithAllItsBits) {
  const cv::Mat levels = noise(CV_8UC1, 255);
  cv::Mat counts;
  levels.convertTo(counts, CV_16U, 4095.0 / 255);
  write("in.raw", bytes_in(counts));
  start("in.raw --format gray12 --size 64x48 -o window");
  const std::optional<cv::Point> corner = shows(levels);
  ASSERT_TRUE(corner);

  xdotool(fmt::format("mousemove {} {} sleep 0.3 click --repeat 4 4", corner->x + 20, corner->y + 10));
  cv::Mat enlarged;
  cv::resize(levels, enlarged, {}, 4, 4, cv::INTER_NEAREST);
  std::optional<cv::Point> moved;
  ASSERT_TRUE(eventually([&] { return (moved = find(screen(), enlarged)).has_value(); }));
  EXPECT_LE(cv::norm(moved.value() + cv::Point(82, 42) - (*corner + cv::Point(20, 10))), 2);

  write("frame-000000.png", "older");
  xdotool("key s");
  ASSERT_TRUE(program().eventually_says("saved frame-000000-2.png"));
  EXPECT_TRUE(ends_with(escape(), 0, {"1 frame on"}));
  EXPECT_EQ(read("frame-000000.png"), "older");
  std::string saved = decoded("frame-000000-2.png", "-pix_fmt gray16le");
  counts.convertTo(counts, CV_16U, 65535.0 / 4095);
  EXPECT_TRUE(same_pixels(cv::Mat(48, 64, CV_16UC1, saved.data()), counts, 1));
}

TEST_P(Window, AFilePausesStepsAndLoops) {
  std::vector<cv::Mat> frames;
  std::string file;
  for (int i = 0; i < 3; ++i) file += bytes_in(frames.emplace_back(noise(CV_8UC1, 255, i + 1)));
  write("in.raw", file);
  start("in.raw --format gray --size 64x48 --fps 2 --loop -o window");
  ASSERT_TRUE(shows(frames[1]));
  xdotool("key space sleep 1.2");  // The frame that was due still comes.
  const cv::Mat shot = screen();
  const auto paused =
      std::ranges::find_if(frames, [&](const cv::Mat& frame) { return find(shot, frame).has_value(); }) -
      frames.begin();
  for (int step = 1; step <= 3; ++step) {
    xdotool("key Right");
    const cv::Mat& next = frames[(paused + step) % 3];
    ASSERT_TRUE(shows(next));
    xdotool("sleep 0.6");
    EXPECT_TRUE(find(screen(), next));
  }
  EXPECT_EQ(escape().status, 0);
}

TEST_P(Window, AFileThatIsOnlyWatchedPlaysAtItsRateAndEnds) {
  const auto began = std::chrono::steady_clock::now();
  start("test: --size 64x48 --frames 11 --fps 5 -o window");
  EXPECT_TRUE(ends_with(program().end(), 0, {"11 frames"}));
  EXPECT_GE(std::chrono::steady_clock::now() - began, std::chrono::seconds(2));
}

TEST_P(Window, ASwapThatBlocksCostsTheRecordingNothing) {
  start(
      "test: 'debayer | resize 640x360' --format bayer_rggb8 --size 320x180 --fps 60 --live --frames 150 -o a.mp4 -o "
      "window",
      "$programs/slow_swap");
  const Outcome outcome = program().end();
  EXPECT_TRUE(ends_with(outcome, 0, {"a.mp4: 150 frames, 0 dropped"}));
  EXPECT_EQ(frame_count("a.mp4"), 150);
  int shown = 0;
  int dropped = 0;
  std::string word;
  std::istringstream(outcome.err.substr(outcome.err.find("window: "))) >> word >> shown >> word >> dropped;
  EXPECT_EQ(shown + dropped, 150);
  EXPECT_GT(dropped, 100);
}

TEST_P(Window, TheVerdictNamesADisplayThatIsSlow) {
  start("test: --size 64x48 --fps 60 --live --frames 90 -o null -o window --report r.json", "$programs/slow_swap");
  EXPECT_TRUE(ends_with(program().end(), 0, {"The display limits window, and nothing else"}));
  EXPECT_THAT(read("r.json"), testing::HasSubstr(R"("limited_by": "display window")"));
}

FRAMELANE_ON_EACH_DEVICE(Window);

using NoScreen = InWorkspace;

TEST_F(NoScreen, IsAnErrorThatOffersThePageAndWritesNothing) {
  EXPECT_TRUE(ends_with(shell("DISPLAY= framelane run test: --device cpu -o a.mp4 -o window"), 1,
                        {"cannot open a window", "http://:8080"}));
  EXPECT_THAT(files(), testing::IsEmpty());
}

}  // namespace
}  // namespace framelane::test
