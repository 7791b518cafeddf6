#include <fmt/format.h>

#include "live/background.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::size_t frame_bytes = std::size_t{176} * 144 * 3 / 2;

class Rtsp : public InWorkspace {
 protected:
  void SetUp() override {
    if (shell(python + R"( -c 'import gi; gi.require_version("GstRtspServer", "1.0")')").status != 0) {
      GTEST_SKIP() << "FRAMELANE_PYTHON has no GStreamer RTSP server";
    }
  }

  /// On the same port as before.
  void start_server(const std::string& file = "") {
    server_.emplace("server", fmt::format(R"({} "$programs/rtsp_server.py" {} {})", python, port_, file));
    port_ = server_->first_line();
  }

  void stop_server() { server_.reset(); }
  void freeze_server() { server_.value().send(SIGSTOP); }

  void start_camera(const std::string& file, const std::string& options = "") {
    ok(fmt::format(
        "ffmpeg -v error -f lavfi -i testsrc2=s=176x144:r=25 -f lavfi -i sine=r=8000:samples_per_frame=160 -t 60 "
        "-preset ultrafast -g 10 -c:a pcm_mulaw {} {}",
        options, file));
    start_server(file);
  }

  [[nodiscard]] std::string address(const std::string& login = "admin:s3cr@t@", const std::string& path = "cam") const {
    return fmt::format("rtsp://{}127.0.0.1:{}/{}", login, port_, path);
  }

  static inline const std::string python = "${FRAMELANE_PYTHON:-python3}";

 private:
  std::string port_ = "0";
  std::optional<Background> server_;
};

TEST_F(Rtsp, ARecordingIsACopyAndGoesOnAfterTheServerIsRestarted) {
  start_camera("first.mkv");
  framelane::Run run({.input = {address()},
                      .pipeline = "@in | convert yuv420p | @same; gray | diff | @moved",
                      .outputs = {{"a.mp4", "in"}, {"a.mkv", "in"}, {"a.raw", "same"}, {"moved.raw", "moved"}},
                      .device = Device::cpu()});
  ASSERT_TRUE(eventually([&] { return run.progress().frames >= 15; }));
  stop_server();
  ASSERT_TRUE(
      eventually([&] { return testing::Value(run.progress().notes, testing::Contains(HasSubstr("refused"))); }));
  const std::int64_t first = run.progress().frames_in;
  start_camera("second.mkv", "-vf negate -crf 35 -coder 1");  // With other parameter sets.
  ASSERT_TRUE(eventually([&] { return run.progress().frames >= first + 15; }));
  run.stop();
  const Report report = run.finish();

  EXPECT_EQ(report.reconnections, 1);
  EXPECT_TRUE(adds_up(report));
  EXPECT_EQ(report.outputs[0].encoder, "H.264 from the input");
  const std::string sent = decoded("first.mkv", fmt::format("-frames:v {}", first)) +
                           decoded("second.mkv", fmt::format("-frames:v {}", report.frames_in - first));
  EXPECT_TRUE(same_bytes(decoded("a.mp4"), sent));
  EXPECT_TRUE(same_bytes(decoded("a.mkv"), sent));
  EXPECT_TRUE(same_bytes(read("a.raw"), sent));
  const std::size_t luma_bytes = frame_bytes * 2 / 3;
  EXPECT_EQ(read("moved.raw").substr(first * luma_bytes, luma_bytes), std::string(luma_bytes, '\0'));
  EXPECT_NE(read("moved.raw").substr((first + 1) * luma_bytes, luma_bytes), std::string(luma_bytes, '\0'));

  // The time away is in the recording, for the sound as for the pictures.
  const auto last_time = [&](const char* stream) {
    return std::stod(ok(fmt::format(
        "ffprobe -v error -select_streams {} -show_entries packet=pts_time -of csv=p=0 a.mkv | tail -1", stream)));
  };
  EXPECT_GT(last_time("v"), static_cast<double>(report.frames_in) / 25 + 0.2);
  EXPECT_NEAR(last_time("a"), last_time("v"), 0.3);
  EXPECT_THAT(report.notes, testing::Each(Not(HasSubstr("s3cr"))));
}

TEST_F(Rtsp, FramesAreProcessedInOrderFromZero) {
  start_camera("in.mkv");
  EXPECT_TRUE(ends_with(
      shell(fmt::format("framelane run ' {}\r' --frames 5 --device cpu -o %d.raw", address("admin:s3cr%40t@"))), 0,
      {"5 frames in"}));
  std::string got;
  for (int i = 0; i < 5; ++i) got += read(fmt::format("{}.raw", i));
  ASSERT_EQ(got.size(), 5 * frame_bytes);
  EXPECT_NE(decoded("in.mkv", "-frames:v 500").find(got), std::string::npos);
}

TEST_F(Rtsp, APasswordIsInNoMessage) {
  start_camera("in.mkv");
  const std::string good = address();
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"explain " + good + " -o a.mp4 >&2", 0, "H.264 from the input"},
      {"run " + good + " --frames 1 -o {name}.png", 0, "1 frame"},
      {"run " + address("admin:s3cr-wrong@"), 1, "401 Unauthorized"},
      {"run " + address("admin:s3cr@t@", "x?password=s3cr"), 1, "cannot read rtsp://127.0.0.1:"},
      {"run " + address("admin:s3cr/t@"), 2, "%2F for /"},
      {"run rtsp://admin:s3cr", 2, "HOST[:PORT]"},
      {"run rtsp:/admin:s3cr@127.0.0.1/cam", 2, "looks like an address"},
      {"run admin:s3cr@127.0.0.1/cam", 2, "looks like an address"},
      {"run ftp://admin:s3cr@127.0.0.1/a.mp4", 2, "ftp:// is not supported"},
      {"run " + good + " --loop", 2, "--loop needs a file"},
      {"run " + good + " --size 8x8", 2, "is 176x144"},
      {"run test: " + good, 2, "needs -o"},
      {"run test: gray " + good, 2, "not expected"},
      {"run test: --size " + good, 2, "rtsp://..."},
      {"run test: --size 64x48 -o " + address("admin:s3cr-wrong@", "in"), 1, "cannot publish to rtsp://127.0.0.1:"},
  };
  for (const auto& [arguments, status, phrase] : cases) {
    const Outcome outcome = shell("framelane " + arguments);
    EXPECT_TRUE(ends_with(outcome, status, {phrase})) << arguments;
    EXPECT_THAT(outcome.err, Not(HasSubstr("s3cr"))) << arguments;
  }
  EXPECT_THAT(files(), testing::Contains("camera.png"));
}

TEST_F(Rtsp, PublishingGoesOnAfterTheServerIsRestartedAndTheRecordingLosesNothing) {
  start_server();
  framelane::Run run(
      {.input = live_scene(50, {176, 144}), .outputs = {{"a.mp4"}, {address("", "in")}}, .device = Device::cpu()});
  const auto has_received = [] { return read("received.h264").size() > 20'000; };
  ASSERT_TRUE(eventually(has_received));
  stop_server();
  ok("mv received.h264 early.h264");
  ASSERT_TRUE(eventually([&] { return run.progress().outputs[1].dropped.output > 0; }));
  start_server();
  ASSERT_TRUE(eventually(has_received));
  run.stop();
  const Report report = run.finish();

  EXPECT_TRUE(adds_up(report));
  EXPECT_EQ(report.outputs[0].dropped.total(), 0);
  const std::string recorded = decoded("a.mp4");
  EXPECT_EQ(recorded.size(), report.frames_in * frame_bytes);
  EXPECT_TRUE(same_bytes(decoded("early.h264", "-frames:v 5"), recorded.substr(0, 5 * frame_bytes)));
  const std::string late = decoded("received.h264", "-frames:v 5");
  ASSERT_EQ(late.size(), 5 * frame_bytes);
  EXPECT_NE(recorded.find(late, frame_bytes), std::string::npos);
}

TEST_F(Rtsp, AServerThatStopsReadingIsNoticedEachTime) {
  start_server();
  framelane::Run run({.input = live_scene(100, {320, 240}),
                      .pipeline = "h264 quality=1 preset=ultrafast",
                      .outputs = {{address("", "in")}},
                      .device = Device::cpu()});
  const auto says = [&](const char* phrase) {
    return eventually([&] { return testing::Value(run.progress().notes, testing::Contains(HasSubstr(phrase))); });
  };
  ASSERT_TRUE(eventually([&] { return run.progress().frames > 0; }));
  freeze_server();
  ASSERT_TRUE(says("timed out"));
  stop_server();
  start_server();
  ASSERT_TRUE(says("is back"));
  stop_server();
  EXPECT_TRUE(says("(outage 2)"));
}

}  // namespace
}  // namespace framelane::test
