#include <fmt/format.h>

#include "files/workspace.hpp"
#include "framelane/device.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// The stand-in codes without loss, so a file holds exactly what NVENC was handed.
class NvencOnCuda : public InWorkspace {
 protected:
  void SetUp() override {
    if (const std::string reason = why_unusable(Device::cuda()); !reason.empty()) GTEST_SKIP() << reason;
    std::filesystem::create_symlink(std::filesystem::read_symlink("/proc/self/exe").replace_filename("nvenc_stand_in"),
                                    "libnvidia-encode.so.1");
  }

  /// What the run said.
  std::string run(const std::string& arguments) const {
    const Outcome outcome = shell("LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH framelane run " + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  }

  [[nodiscard]] std::string tags(const std::string& file) const {
    return probe(
        file,
        "stream=codec_name,sample_aspect_ratio,color_range,color_space,color_transfer,color_primaries,chroma_location");
  }
};

TEST_F(NvencOnCuda, ReadsWhatTheKernelWroteOnceForAllItsFiles) {
  const std::string job =
      "test: 'debayer | resize 322x182 | convert nv12 matrix=709{}' --format bayer_rggb8 --size 92x104 --frames 20 ";
  EXPECT_THAT(run(fmt::format(fmt::runtime(job), " | h264 quality=31") + "--device cuda -o a.mp4 -o a.mkv -o a.h264"),
              AllOf(HasSubstr("H.264 by NVENC"), Not(HasSubstr("host memory"))));
  const std::string expected = ok("framelane run " + fmt::format(fmt::runtime(job), "") + "--device cpu -o raw:-");
  for (const char* file : {"a.mp4", "a.mkv", "a.h264"}) {
    EXPECT_TRUE(same_bytes(decoded(file, "-pix_fmt nv12"), expected)) << file;
    EXPECT_EQ(tags(file), "h264,1:2,tv,bt709,bt709,bt709,center") << file;
  }
  EXPECT_THAT(read("nvenc.log"),
              testing::MatchesRegex("frames=20 surfaces=1?[0-9] in_flight=[2-9] .* bitrate=0 quality=31 gop=250\n"));
}

TEST_F(NvencOnCuda, KeepsTenBitsAndHdr) {
  make_clip(
      "-pix_fmt yuv420p10le -c:v ffv1 -colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084 "
      "-color_range tv -chroma_sample_location topleft in.mkv",
      3, "130x66");
  EXPECT_THAT(run("in.mkv 'hevc encoder=nvenc' -o a.mp4"), HasSubstr("on cuda"));
  EXPECT_TRUE(same_bytes(decoded("a.mp4"), decoded("in.mkv")));
  EXPECT_EQ(tags("a.mp4"), "hevc,1:1,tv,bt2020nc,smpte2084,bt2020,topleft");
}

TEST_F(NvencOnCuda, HoldsNoLiveFrameBack) {
  run("test: 'h264 bitrate=3M' --size 128x96 --fps 50 --frames 6 --live --device cuda -o a.mp4");
  EXPECT_THAT(read("nvenc.log"), HasSubstr("in_flight=1 b_frames=0 no_reorder_delay=1 lookahead=0 tuning=latency "
                                           "cbr=true bitrate=3000000 quality=0 gop=100"));
  EXPECT_EQ(frame_count("a.mp4"), 6);
}

TEST_F(NvencOnCuda, TakesFramesFromTheCpuAndOfAnotherSize) {
  make_clip("small.h264", 3);
  make_clip("large.h264", 3, "128x96");
  write("in.h264", read("small.h264") + read("large.h264"));
  const std::string expected = ok("framelane run in.h264 --device cpu -o raw:-");
  for (const char* device : {"cpu", "cuda"}) {
    EXPECT_THAT(run(fmt::format("in.h264 'h264 encoder=nvenc' --device {0} -o {0}.mp4", device)),
                HasSubstr("host memory"));
    EXPECT_TRUE(same_bytes(decoded(fmt::format("{}.mp4", device)), expected)) << device;
  }
}

TEST_F(NvencOnCuda, LeavesWhatItRefusesToSoftware) {
  const std::string job = "test: --size 4100x64 --frames 2 --device cuda ";
  EXPECT_THAT(run(job + "-o a.mp4"), testing::AllOf(ContainsRegex("H.264 by x264"),
                                                    ContainsRegex("x264 encodes a.mp4, because NVENC cannot: .")));
  EXPECT_EQ(frame_count("a.mp4"), 2);
  EXPECT_TRUE(
      ends_with(shell("LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH framelane run " + job + "'h264 encoder=nvenc' -o b.mp4"),
                1, {"cannot encode b.mp4 with NVENC: "}));
  EXPECT_FALSE(std::filesystem::exists("b.mp4"));
}

}  // namespace
}  // namespace framelane::test
