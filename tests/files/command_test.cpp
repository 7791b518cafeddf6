#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "files/workspace.hpp"
#include "framelane/steps.hpp"
#include "support/corpus.hpp"
#include "support/devices.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Command = InWorkspace;

TEST_F(Command, PrintsItsVersionAndHelp) {
  EXPECT_THAT(ok("framelane --version"), testing::MatchesRegex("framelane [0-9.]+\n"));
  EXPECT_THAT(ok("framelane run --help"), HasSubstr("--overwrite"));
}

TEST_F(Command, ListsTheStepsAndTheirParameters) {
  const std::string list = ok("framelane ops");
  for (const StepInfo& info : steps()) EXPECT_THAT(list, HasSubstr(info.summary));
  EXPECT_THAT(ok("framelane ops erode"), AllOf(HasSubstr("shape="), HasSubstr("ellipse")));
}

TEST_F(Command, SumsUpInOneLineOnStandardError) {
  const Outcome outcome = shell("framelane run test: --size 64x48 -o null gray");
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::MatchesRegex("300 frames in [0-9.]+ s, [0-9.]+ fps on cpu: 64x48 rgb24 -> 64x48 "
                                                 "gray; start-up took [0-9.]+ s; limited by [^\n]+\n"));
}

TEST_F(Command, ExplainsWithoutWriting) {
  const std::string job = "framelane explain test: 'debayer | resize 128x96' --format bayer_rggb8 --size 64x48 ";
  EXPECT_THAT(ok(job + "-o new/a.mp4"), AllOf(HasSubstr("64x48 bayer_rggb8, 300 frames"), HasSubstr("on the CPU"),
                                              HasSubstr("new/a.mp4 (H.264 by x264): 128x96 nv12")));
  EXPECT_FALSE(std::filesystem::exists("new"));
}

TEST_F(Command, ExplainsAGpuThatIsNotThere) {
  EXPECT_THAT(ok("framelane explain test: gray --size 64x48 -o a.raw -o null --device cuda:99"),
              AllOf(HasSubstr("on the GPU"), HasSubstr("9216 bytes up and 3072 bytes down")));
}

class Jobs : public OnEachDevice, public Workspace {
 protected:
  void run(const std::string& arguments) const {
    EXPECT_TRUE(ends_with(shell(fmt::format("framelane run {} --device {}", arguments, name(device()))), 0,
                          {"on " + name(device())}));
  }

  /// The plainest way to the same bytes.
  [[nodiscard]] std::string reference(const std::string& arguments) const {
    return ok(fmt::format("framelane run {} --device cpu --threads 1 --no-fuse -o raw:-", arguments));
  }
};
FRAMELANE_ON_EACH_DEVICE(Jobs);

TEST_P(Jobs, CameraChain) {
  const std::string job =
      "test: 'debayer | resize 640x360 | convert nv12' --format bayer_rggb8 --size 320x180 --frames 40";
  run(job + " -o a.raw -o a.mp4 -o null");
  EXPECT_TRUE(same_bytes(read("a.raw"), reference(job)));
  EXPECT_GT(psnr(decoded("a.mp4", "-pix_fmt nv12"), read("a.raw")), 35);
}

TEST_P(Jobs, MotionChainAcrossAChangeOfSize) {
  make_clip("small.h264", 30, "320x180");
  make_clip("large.h264", 30, "426x240");
  write("in.h264", read("small.h264") + read("large.h264"));
  const std::string chain = " 'gray | diff | threshold 25 | open 5 | close 5'";
  run("in.h264" + chain + " -o %02d.raw -o @in=in.mp4");
  const std::string masks = ok("cat ??.raw");
  EXPECT_TRUE(same_bytes(masks, reference("small.h264" + chain) + reference("large.h264" + chain)));
  EXPECT_THAT(masks, HasSubstr("\xff"));
  EXPECT_EQ(frame_count("in.mp4"), 60);
}

TEST_P(Jobs, EveryRawFrameArrivesInOrderThoughOneOutputIsSlow) {
  cv::Mat frames(200 * 123, 321, CV_8UC1);
  cv::RNG(1).fill(frames, cv::RNG::UNIFORM, 0, 256);
  write("in.raw", {frames.ptr<char>(), frames.total()});
  run("in.raw 'threshold 99' --format gray --size 321x123 -o null -o a.raw -o @in=slow.mp4");
  const cv::Mat expected = frames > 99;
  EXPECT_TRUE(same_bytes(read("a.raw"), {expected.ptr<char>(), expected.total()}));
}

TEST_P(Jobs, AFailedOutputEndsTheRun) {
  EXPECT_TRUE(ends_with(
      shell("framelane run test: sobel --size 320x180 --loop -o a.mp4 -o - >/dev/full --device " + name(device())), 1,
      {"No space left"}));
}

TEST_P(Jobs, RealVideoThroughTheMotionChain) {
  FRAMELANE_SKIP_WITHOUT_CORPUS();
  const std::string job = fmt::format("'{}' 'gray | diff | threshold 25 | open 5 | close 5' --start 60 --frames 40",
                                      (corpus() / "video-intel/car-detection.mp4").string());
  run(job + " -o a.raw -o a.mp4");
  EXPECT_TRUE(same_bytes(read("a.raw"), reference(job)));
  EXPECT_THAT(read("a.raw"), HasSubstr("\xff"));
  EXPECT_GT(psnr(decoded("a.mp4", "-pix_fmt gray"), read("a.raw")), 35);
}

TEST_P(Jobs, RealMosaicThroughTheCameraChain) {
  FRAMELANE_SKIP_WITHOUT_CORPUS();
  run(fmt::format("'{}' 'debayer | resize 1024x1536' --format bayer_grbg8 -o a.png",
                  (corpus() / "bayer-four-patterns/Lighthouse_bayerGR8.png").string()));
  cv::Mat truth;
  cv::resize(read_picture(corpus() / "kodak/kodim19.png"), truth, {1024, 1536});
  EXPECT_GT(cv::PSNR(read_picture("a.png"), truth), 33);
}

}  // namespace
}  // namespace framelane::test
