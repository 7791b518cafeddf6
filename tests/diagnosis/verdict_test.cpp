#include "runtime/verdict.hpp"

#include "diagnosis/reports.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

/// Each test makes one stage many times slower than the rest, so that a busy machine does not change the answer.
class Verdict : public testing::Test, public Reporting {
 protected:
  void expect(const std::string& script, const std::string& stage, const std::string& opening,
              Device device = Device::cpu()) const {
    const Json report = report_of(script, device);
    EXPECT_EQ(report["limited_by"], stage) << report.dump(1);
    EXPECT_THAT(report["verdict"].get<std::string>(), testing::StartsWith(opening));
  }

  /// Passes on so many bytes every 50 ms, until there are no more.
  static std::string trickle(int bytes) {
    return fmt::format("while head -c {} > piece && [[ -s piece ]]; do cat piece; sleep 0.05; done", bytes);
  }
};

TEST_F(Verdict, NamesASlowSource) {
  expect("head -c 3072000 /dev/zero | " + trickle(102400) + " | run - sobel --format gray --size 320x320 -o null",
         "read", "The source limits");
}

TEST_F(Verdict, TellsASlowSourceFromItsDecoder) {
  make_clip("-c:v mjpeg -q:v 2 clip.mkv", 200, "160x120");
  const int bytes = static_cast<int>(read("clip.mkv").size());
  expect(trickle(bytes / 40) + " < clip.mkv | run - -o null", "read", "The source limits");
}

TEST_F(Verdict, NamesDecoding) {
  make_clip("-vf noise=alls=80:allf=t -c:v ffv1 clip.mkv", 60, "640x480");
  expect("run clip.mkv 'crop 16x16' --threads 1 -o null", "decode", "Decoding limits");
}

TEST_F(Verdict, NamesThePassThatIsSlow) {
  expect("run test: 'blur 3 | median 31 | invert' --format gray16le --size 320x240 --frames 30 -o a.raw",
         "pass 2: median 31 | invert", "Compute limits");
}

TEST_F(Verdict, NamesTheEncoder) {
  expect("run test: 'resize 640x480 | h264 preset=veryslow' --size 160x120 --frames 30 -o a.mp4", "encode a.mp4",
         "The encoder limits");
  expect("run test: 'resize 1280x960' --size 160x120 --frames 20 -o null -o %d.png", "encode %d.png",
         "The encoder limits");
}

TEST_F(Verdict, NamesASlowPipeAndNotTheEncoderBeforeIt) {
  expect("run test: --format gray --size 320x320 --frames 30 -o raw:- | " + trickle(102400) + " > /dev/null",
         "write standard output", "The disk, pipe or network limits");
  expect("mkfifo a.h264; " + trickle(16384) +
             " < a.h264 > /dev/null & "
             "run test: 'h264 preset=ultrafast quality=1' --size 160x120 --frames 80 -o a.h264; wait",
         "write a.h264", "The disk, pipe or network limits");
}

TEST_F(Verdict, OfALiveRunIsTheSourceUnlessFramesAreDropped) {
  const std::string live = "run test: --format gray16le --size 320x320 --live ";
  expect(live + "sobel --fps 10 --frames 10 -o a.raw", "source", "The source sets the pace");
  expect(live + "'median 63' --fps 200 --frames 100 -o a.raw", "pass 1: median 63", "Compute limits");
  expect(live + "--fps 30 --frames 75 -o a.raw -o raw:- | { sleep 2; cat > /dev/null; }", "write standard output",
         "The disk, pipe or network limits");
}

TEST_F(Verdict, NamesPcieAndTheGpusKernels) {
  if (const std::string reason = why_unusable(Device::cuda()); !reason.empty()) GTEST_SKIP() << reason;
  // Compiling must not be the limit.
  const auto twice = [](const std::string& run, int frames) {
    return fmt::format("{{ {0} --frames 1; {0} --frames {1}; }} > /dev/null", run, frames);
  };
  expect(twice("run test: 'resize 3840x2160 method=nearest | convert rgb0' --size 320x180 -o raw:-", 8000),
         "download standard output", "PCIe limits", Device::cuda());
  expect(twice("run test: 'median 31' --format gray --size 1920x1080 -o null", 1000), "kernel 1: median 31",
         "Compute limits", Device::cuda());
}

Report one_frame_on_a_gpu() {
  Report report;
  report.device = Device::cuda();
  report.start_up = Seconds(0.9);
  report.stages = {{.kind = StageKind::decode, .name = "decode", .frames = 1, .mean = Seconds(0.04), .busy = 0.8}};
  return report;
}

TEST(Verdicts, OfASmallJobNameThePartOfStartUpThatTookLongest) {
  Report report = one_frame_on_a_gpu();
  report.starting_cuda = Seconds(0.7);
  runtime::judge(report, {.running = Seconds(0.05)});
  EXPECT_EQ(
      report.verdict,
      "Start-up limits the run: of its 900 ms, 700 ms went on starting CUDA; --device cpu suits a job this small.");
  std::swap(report.starting_cuda, report.compiling);
  runtime::judge(report, {.running = Seconds(0.05)});
  EXPECT_THAT(report.verdict, HasSubstr("700 ms went on compiling"));
}

TEST(Verdicts, NameNoStageThatWasNearlyIdle) {
  Report report = one_frame_on_a_gpu();
  report.stages.front().busy = 0.05;
  runtime::judge(report, {.running = Seconds(0.8)});
  EXPECT_EQ(report.limited_by, "hand-over");
}

TEST(Verdicts, SayWhenTheBuildIsNotOptimised) {
  Report report = one_frame_on_a_gpu();
  runtime::judge(report, {.running = Seconds(0.8), .is_optimised = false});
  EXPECT_THAT(report.verdict, testing::ContainsRegex("^Decoding .*not optimised.*CMAKE_BUILD_TYPE=Release"));
}

}  // namespace
}  // namespace framelane::test
