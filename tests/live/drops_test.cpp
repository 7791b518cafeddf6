#include <fmt/format.h>

#include <fstream>

#include "live/background.hpp"
#include "support/devices.hpp"

namespace framelane::test {
namespace {

class Live : public OnEachDevice, public Workspace {
 protected:
  /// Reads the pipe only once told to, so that until then its writer is as slow as can be.
  class StalledPipe {
   public:
    StalledPipe(const Workspace& workspace, const std::string& name) : name_(name) {
      workspace.ok("mkfifo " + name);
      reader_.emplace("reader",
                      fmt::format("bash -c 'exec <{0}; until [ -e {0}.go ]; do sleep 0.02; done; cat >got-{0}'", name));
    }
    void release() const { write(name_ + ".go", ""); }
    void wait() { reader_.value().end(); }

   private:
    std::string name_;
    std::optional<Background> reader_;
  };

  static std::int64_t resident_bytes() {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * 4096;
  }
};

TEST_P(Live, AStalledOutputDropsItsOwnFramesInBoundedMemory) {
  const Size size{320, 240};
  const std::size_t frame_bytes = std::size_t{320} * 240 * 3;
  StalledPipe pipe(*this, "slow.raw");
  framelane::Run run({.input = live_scene(100, size), .outputs = {{"slow.raw"}, {"fast.raw"}}, .device = device()});
  const auto has_dropped = [&](int frames) {
    return eventually(
        [&] { return !run.progress().outputs.empty() && run.progress().outputs[0].dropped.output >= frames; });
  };
  ASSERT_TRUE(has_dropped(10));
  const std::int64_t full = resident_bytes();
  ASSERT_TRUE(has_dropped(160));
  EXPECT_LT(resident_bytes() - full, 50 * frame_bytes);
  run.stop();
  pipe.release();
  const Report report = run.finish();
  pipe.wait();

  EXPECT_TRUE(adds_up(report));
  EXPECT_EQ(report.outputs[1].dropped.output, 0);
  EXPECT_EQ(read("fast.raw").size(), report.outputs[1].frames * frame_bytes);
  // A second's worth waited, and one was being written. Those on their way at the end may have found room.
  EXPECT_THAT(report.outputs[0].frames, testing::AllOf(testing::Ge(101), testing::Le(120)));
  EXPECT_EQ(read("got-slow.raw").size(), report.outputs[0].frames * frame_bytes);
  EXPECT_TRUE(
      same_bytes(read("got-slow.raw").substr(0, 101 * frame_bytes), read("fast.raw").substr(0, 101 * frame_bytes)));
}

TEST_P(Live, AStalledFileDoesNotHoldUpAnotherOfTheSameEncoderAndResumesAtAKeyFrame) {
  StalledPipe pipe(*this, "slow.h264");
  framelane::Run run({.input = live_scene(200),
                      .pipeline = "h264 quality=1 encoder=x264",
                      .outputs = {{"slow.h264"}, {"fast.mp4"}},
                      .device = device()});
  const auto output = [&](std::size_t i) {
    return run.progress().outputs.empty() ? OutputReport{} : run.progress().outputs[i];
  };
  ASSERT_TRUE(eventually([&] { return output(0).dropped.output > output(1).dropped.output + 5; }));
  const std::int64_t written = output(0).frames;
  pipe.release();
  ASSERT_TRUE(eventually([&] { return output(0).frames > written + 300; }));
  run.stop();
  const Report report = run.finish();
  pipe.wait();

  EXPECT_TRUE(adds_up(report));
  EXPECT_EQ(frame_count("fast.mp4"), report.outputs[1].frames);
  EXPECT_EQ(frame_count("got-slow.h264"), report.outputs[0].frames);
  EXPECT_LT(report.outputs[0].frames, report.outputs[1].frames);
  const std::size_t frame_bytes = std::size_t{64} * 48 * 3 / 2;
  const auto last_of = [&](const std::string& frames) { return frames.substr(frames.size() - frame_bytes); };
  EXPECT_TRUE(same_bytes(last_of(decoded("got-slow.h264", "-xerror")), last_of(decoded("fast.mp4"))));
}

FRAMELANE_ON_EACH_DEVICE(Live);

using LiveOnCpu = InWorkspace;

TEST_F(LiveOnCpu, APipelineThatIsTooSlowTakesTheNewestFrame) {
  const Report report = run({.input = live_scene(1000),
                             .pipeline = "resize 2000x2000 | erode 61 shape=ellipse | resize 8x8",
                             .outputs = {{"%d.raw"}},
                             .selection = {.frames = 600},
                             .device = Device::cpu()});
  EXPECT_TRUE(adds_up(report));
  EXPECT_EQ(report.frames_in, 600);
  EXPECT_GT(report.outputs[0].dropped.compute, 300);
  EXPECT_EQ(files().size(), report.frames);
  EXPECT_TRUE(std::filesystem::exists("599.raw"));
}

TEST_F(LiveOnCpu, TheSummaryAccountsForEveryFrame) {
  EXPECT_TRUE(ends_with(shell("framelane run test: --size 64x48 --live --frames 9 --device cpu -o a.mp4 -o null"), 0,
                        {"9 frames in, computed after", "a.mp4: 9 frames, 0 dropped", "null: 9 frames, 0 dropped"}));
}

TEST_F(LiveOnCpu, CtrlCEndsARunWhoseOutputsNobodyReadsAndTheRecordingIsKept) {
  write("keep.mp4", "old");
  ok("mkfifo unopened.h264 unread");
  Background reader("reader", "bash -c 'exec <unread; exec sleep 300'");
  Background run(
      "run",
      "framelane run test: --size 320x240 --live --device cpu --overwrite -o - -o unopened.h264 -o keep.mp4 >unread");
  ASSERT_TRUE(eventually([] { return read("keep.partial.mp4").size() > 1000; }));
  const Outcome outcome = run.end(SIGINT);
  EXPECT_TRUE(ends_with(outcome, 0, {"nothing is reading standard output", "nothing is reading unopened.h264"}));
  const int frames = frame_count("keep.mp4");
  EXPECT_TRUE(ends_with(outcome, 0,
                        {fmt::format("standard output: 0 frames, {} dropped", frames),
                         fmt::format("unopened.h264: 0 frames, {} dropped", frames)}));
}

TEST_F(LiveOnCpu, TheSoundOfFramesThatAreDroppedAtTheEndIsKept) {
  ok("ffmpeg -v error -f lavfi -i testsrc2=s=320x240:r=500 -f lavfi -i sine=r=8000:samples_per_frame=160 -t 1 -c:v "
     "mjpeg -c:a pcm_s16le in.mkv;"
     "mkfifo slow.mkv");
  framelane::Run run({.input = {.path = "in.mkv", .live = true}, .outputs = {{"slow.mkv"}}, .device = Device::cpu()});
  ASSERT_TRUE(eventually([&] { return run.progress().frames_in == 500; }));
  ok("cat slow.mkv >got.mkv");
  EXPECT_GT(run.finish().outputs[0].dropped.output, 200);
  EXPECT_TRUE(same_bytes(ok("ffmpeg -v error -i got.mkv -f s16le -"), ok("ffmpeg -v error -i in.mkv -f s16le -")));
}

TEST_F(LiveOnCpu, AnUntouchedStreamIsRecordedAsItCame) {
  ok("ffmpeg -v error -f lavfi -i testsrc2=s=64x48:r=100 -f lavfi -i sine -t 0.5 -g 10 -bf 3 in.mp4");
  make_clip("-r 100 -c:v libx265 -x265-params log-level=none hevc.mkv", 20);
  make_clip("-r 100 -c:v mjpeg jpeg.avi", 20);
  EXPECT_TRUE(
      ends_with(shell("framelane run in.mp4 'gray | @g' --live -o @in=a.mkv -o @in=a.mp4 -o @in=a.h264 -o g.mp4"), 0,
                {"as H.264 from the input", "as H.264 by", "a.mkv: 50 frames, 0 dropped"}));
  for (const char* file : {"a.mkv", "a.mp4", "a.h264"})
    EXPECT_TRUE(same_bytes(decoded(file), decoded("in.mp4"))) << file;
  EXPECT_EQ(ok("ffprobe -v error -select_streams a -show_entries stream=codec_name -of csv=p=0 a.mp4"), "aac\n");

  ok("framelane run hevc.mkv --live -o b.mp4; framelane run jpeg.avi --live -o c.mkv");
  EXPECT_TRUE(same_bytes(decoded("b.mp4"), decoded("hevc.mkv")));
  EXPECT_TRUE(same_bytes(decoded("c.mkv"), decoded("jpeg.avi")));
  for (const char* touched : {"in.mp4 h264", "in.mp4 --every 2", "in.mp4 --start 3", "hevc.mkv -o d.h264"}) {
    EXPECT_TRUE(
        ends_with(shell(fmt::format("framelane run {} --live --overwrite -o d.mp4", touched)), 0, {"as H.264 by"}))
        << touched;
  }
}

TEST_F(LiveOnCpu, APauseLongerThanAContainerCanCountIsShortened) {
  make_clip("-vf 'setpts=N+gte(N\\,5)*25*3600*400' -fps_mode passthrough -bf 0 in.mkv");
  EXPECT_TRUE(ends_with(shell("framelane run in.mkv -o a.mp4 -o a.avi"), 0,
                        {"a.mp4 cannot hold a pause", "a.avi cannot hold a pause"}));
  EXPECT_EQ(frame_count("a.mp4"), 10);
  EXPECT_EQ(frame_count("a.avi"), 10);
}

}  // namespace
}  // namespace framelane::test
