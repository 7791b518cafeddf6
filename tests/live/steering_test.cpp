#include <fmt/format.h>

#include "framelane/error.hpp"
#include "live/background.hpp"
#include "support/devices.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Steering : public OnEachDevice, public Workspace {
 protected:
  static bool reaches(const framelane::Run& run, std::int64_t frames) {
    return eventually([&] { return run.progress().frames >= frames; });
  }
};

TEST_P(Steering, ParametersChangeBetweenTwoFramesAndNoneIsLost) {
  const std::string before = "gray | diff | threshold 2 | dilate 1";
  const std::string after = "gray | diff | threshold 2 | dilate 7 shape=ellipse";
  const std::size_t frame_bytes = std::size_t{64} * 48;
  framelane::Run steered({.input = live_scene(50), .pipeline = before, .outputs = {{"a.raw"}}, .device = device()});
  steered.set("dilate.shape", "ellipse");
  ASSERT_TRUE(reaches(steered, 3));
  steered.set("dilate", "7");
  EXPECT_THAT([&] { steered.set("threshold", "300"); }, ThrowsMessage<UsageError>(HasSubstr("use 0 to 255")));

  const auto offline = [&](const std::string& text, std::size_t frames) {
    run({.input = {.path = "test:", .size = Size{64, 48}},
         .pipeline = text,
         .outputs = {{"b.raw"}},
         .selection = {.frames = frames},
         .device = Device::cpu(),
         .overwrite = true});
    return read("b.raw");
  };
  ASSERT_TRUE(eventually([&] {
    const std::string got = read("a.raw");
    const std::size_t frames = got.size() / frame_bytes;
    return got.substr(0, frames * frame_bytes) != offline(before, frames);
  }));
  steered.stop();
  const Report report = steered.finish();
  EXPECT_EQ(report.pipeline, after);
  EXPECT_EQ(report.outputs[0].dropped.total(), 0);

  // The frame at the change too is a difference from the one before it.
  const std::string got = read("a.raw");
  const std::string old = offline(before, report.frames);
  const std::size_t change = (std::ranges::mismatch(got, old).in1 - got.begin()) / frame_bytes * frame_bytes;
  EXPECT_GE(change, 3 * frame_bytes);
  EXPECT_TRUE(same_bytes(got.substr(change), offline(after, report.frames).substr(change)));
}

TEST_P(Steering, ANewSizeLeavesARecordingItsFirst) {
  framelane::Run steered(
      {.input = live_scene(50), .pipeline = "resize 32x24", .outputs = {{"a.mp4"}}, .device = device()});
  ASSERT_TRUE(reaches(steered, 2));
  steered.set("resize", "50x30");
  ASSERT_TRUE(eventually(
      [&] { return testing::Value(steered.progress().notes, testing::Contains(HasSubstr("keeps the first"))); }));
  steered.stop();
  const Report report = steered.finish();
  EXPECT_EQ(probe("a.mp4", "stream=width,height,nb_read_frames"), fmt::format("32,24,{}", report.frames));
}

TEST_P(Steering, AnEncoderChangesItsQualityAndRefusesWhatItCannot) {
  framelane::Run steered({.input = live_scene(100, {160, 120}),
                          .pipeline = "h264 quality=45 encoder=x264",
                          .outputs = {{"a.h264"}},
                          .device = device()});
  ASSERT_TRUE(reaches(steered, 20));
  const std::size_t coarse = read("a.h264").size() / steered.progress().frames;
  EXPECT_THAT([&] { steered.set("h264.preset", "slow"); }, ThrowsMessage<UsageError>(HasSubstr("only the quality")));
  steered.set("h264.quality", "5");
  ASSERT_TRUE(reaches(steered, 3 * steered.progress().frames + 100));
  steered.stop();
  const Report report = steered.finish();
  EXPECT_EQ(report.pipeline, "h264 quality=5 encoder=x264");
  EXPECT_GT(read("a.h264").size() / report.frames, 4 * coarse);
  EXPECT_EQ(decoded("a.h264", "-xerror").size(), report.frames * 160 * 120 * 3 / 2);
}

TEST_P(Steering, APausedFileMovesByStepsAndLosesNothing) {
  make_clip("-f rawvideo in.raw");
  ok("mkfifo gate.raw");
  Background feeder(
      "feeder",
      "bash -c 'exec >gate.raw; head -c 20000 in.raw; until [ -e go ]; do sleep 0.02; done; tail -c +20001 in.raw'");
  framelane::Run steered(
      {.input = {"gate.raw", Format::yuv420p, Size{64, 48}}, .outputs = {{"a.raw"}}, .device = device()});
  ASSERT_TRUE(reaches(steered, 4));
  steered.pause();
  write("go", "");
  feeder.end();
  EXPECT_FALSE(steered.wait_for(Seconds(0.1)));
  EXPECT_EQ(steered.progress().frames, 4);
  steered.step();
  ASSERT_TRUE(reaches(steered, 5));
  EXPECT_FALSE(steered.wait_for(Seconds(0.1)));
  EXPECT_EQ(steered.progress().frames, 5);
  steered.pause(false);
  EXPECT_EQ(steered.finish().frames, 10);
  EXPECT_TRUE(same_bytes(read("a.raw"), read("in.raw")));
}

FRAMELANE_ON_EACH_DEVICE(Steering);

}  // namespace
}  // namespace framelane::test
