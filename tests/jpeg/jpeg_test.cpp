#include <fmt/format.h>
#include <gmock/gmock.h>

#include <future>
#include <opencv2/imgproc.hpp>

#include "backend/cuda/driver.hpp"
#include "files/workspace.hpp"
#include "framelane/error.hpp"
#include "jpeg/sweep.hpp"
#include "pipeline/device_copy.hpp"
#include "support/corpus.hpp"
#include "support/devices.hpp"
#include "support/opencv.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using enum Format;

Bytes copy_of(std::span<const std::uint8_t> bytes) { return {bytes.begin(), bytes.end()}; }

class JpegStep : public OnEachDevice {
 protected:
  static Bytes encoded(const std::string& text, const View& input) {
    Jpeg jpeg;
    Pipeline(text, {.device = device()}).run(input, jpeg);
    return copy_of(jpeg.bytes());
  }

  static void expect_as_good_as_libjpeg(const cv::Mat& photo, int quality, const char* sampling, cv::Size blocks) {
    SCOPED_TRACE(fmt::format("{}x{} at quality {} in {}", photo.cols, photo.rows, quality, sampling));
    const Bytes file = encoded(fmt::format("jpeg quality={} sampling={}", quality, sampling),
                               view_of(photo, photo.channels() == 1 ? gray : rgb24));
    const Bytes plain = libjpeg_file(photo, quality, blocks);
    const auto size = static_cast<double>(file.size());
    EXPECT_GE(cv::PSNR(decoded_jpeg(file), photo), cv::PSNR(decoded_jpeg(plain), photo) - 0.05);
    EXPECT_LE(size / libjpeg_file(photo, quality, blocks, restart_interval_of(file)).size(), 1.01);
    EXPECT_LE(size / plain.size(), 1.035);
  }
};
FRAMELANE_ON_EACH_DEVICE(JpegStep);

TEST_P(JpegStep, PhotographsAreAsSmallAndAsTrueAsLibjpegs) {
  FRAMELANE_SKIP_WITHOUT_CORPUS();
  std::vector<std::filesystem::path> files;
  for (const char* folder : {"kodak", "photos"}) {
    for (const auto& entry : std::filesystem::directory_iterator(corpus() / folder)) files.push_back(entry);
  }
  for (const cv::Mat& photo : read_pictures(files)) {
    cv::Mat grey;
    cv::cvtColor(photo, grey, cv::COLOR_RGB2GRAY);
    for (const int quality : {30, 75, 95}) {
      expect_as_good_as_libjpeg(photo, quality, "420", {2, 2});
      if (photo.total() > 1'000'000) continue;
      expect_as_good_as_libjpeg(photo, quality, "422", {2, 1});
      expect_as_good_as_libjpeg(photo, quality, "444", {1, 1});
      expect_as_good_as_libjpeg(grey, quality, "420", {1, 1});
    }
  }
}

TEST_P(JpegStep, TheSmallestPicturesAreValid) {
  for (const cv::Size size : {cv::Size(1, 1), cv::Size(7, 9)}) {
    const cv::Mat colour(size, CV_8UC3, cv::Scalar(200, 90, 30));
    const cv::Mat grey(size, CV_8U, cv::Scalar(77));
    EXPECT_TRUE(same_pixels(decoded_jpeg(encoded("jpeg", view_of(colour, rgb24))), colour, 2));
    EXPECT_TRUE(same_pixels(decoded_jpeg(encoded("jpeg", view_of(grey, gray))), grey));
  }
}

TEST_P(JpegStep, NoiseAtTheHighestQualityIsValidThoughLargerThanItsPixels) {
  const Frame noise = random_frame({rgb24, {1280, 720}});
  const Bytes file = encoded("jpeg quality=100 sampling=444", noise);
  EXPECT_GT(file.size(), packed_bytes(noise.type()) + 4096);
  EXPECT_TRUE(same_pixels(decoded_jpeg(file), mat_of(noise), 5));
}

TEST_P(JpegStep, VideoComesOutInJpegsOwnColours) {
  // Red in limited-range BT.709 and BT.601, which differ in luma and in U.
  for (const auto& [matrix, y, u] : {std::tuple{Matrix::bt709, 63, 102}, {Matrix::bt601, 81, 90}}) {
    cv::Mat nv12_rows(48, 32, CV_8U, cv::Scalar(y));
    nv12_rows.rowRange(32, 48).reshape(2).setTo(cv::Scalar(u, 240));
    const Bytes file = encoded("jpeg", View::of({nv12, {32, 32}, {matrix, Range::limited}}, nv12_rows.data));
    EXPECT_TRUE(same_pixels(decoded_jpeg(file), cv::Mat(32, 32, CV_8UC3, cv::Scalar(255, 0, 0)), 3));
  }
}

TEST_P(JpegStep, GoesBesideAPictureAndFollowsAChangeOfSize) {
  Pipeline pipeline("gray | @grey | jpeg quality=100", {.device = device(), .outputs = {{}, {.name = "grey"}}});
  Jpeg jpeg;
  for (const Size size : {Size{40, 30}, {300, 200}, {9, 9}}) {
    const Frame grey({gray, size});
    pipeline.run(random_frame({rgb24, size}), std::array<Receiver, 2>{jpeg, grey});
    EXPECT_TRUE(same_pixels(decoded_jpeg(jpeg.bytes()), mat_of(grey), 2));
  }
}

TEST_P(JpegStep, WarmingUpLeavesNoFrameBehind) {
  Pipeline pipeline("diff | jpeg", {.device = device()});
  Jpeg jpeg;
  pipeline.warm_up(random_frame({gray, {64, 48}}, 1), jpeg);
  pipeline.run(random_frame({gray, {64, 48}}, 2), jpeg);
  EXPECT_EQ(cv::countNonZero(decoded_jpeg(jpeg.bytes())), 0);
}

TEST(JpegReceivers, MustSuitTheirOutputs) {
  const Frame frame = random_frame({gray, {8, 8}});
  Jpeg jpeg;
  EXPECT_THAT([&] { (void)jpeg.bytes(); }, ThrowsMessage<UsageError>(HasSubstr("holds no frame")));
  EXPECT_THAT([&] { (void)Pipeline("jpeg")(frame); }, ThrowsMessage<UsageError>(HasSubstr("needs a Jpeg")));
  EXPECT_THAT([&] { Pipeline("sobel").run(frame, jpeg); }, ThrowsMessage<UsageError>(HasSubstr("needs a view")));
  const auto twice = [&] { Pipeline("jpeg", {.outputs = {{}, {}}}).run(frame, std::array<Receiver, 2>{jpeg, jpeg}); };
  EXPECT_THAT(twice, ThrowsMessage<UsageError>(HasSubstr("overlap")));
}

class JpegSweep : public testing::TestWithParam<std::uint32_t> {
 protected:
  void SetUp() override {
    if (const std::string reason = why_unusable(Device::cuda()); !reason.empty()) GTEST_SKIP() << reason;
  }
};

TEST_P(JpegSweep, AnySizeFormatAndQualityAgreesWithLibjpegOnTheGpu) {
  for (std::uint32_t i = 0; i < 10; ++i) {
    const Job job = random_jpeg_job(10 * GetParam() + i);
    Pipeline pipeline(job.text);
    Jpeg jpeg;
    expect_the_cpus_jpeg(job, [&](const View& input) {
      const DeviceCopy on_device(input);
      pipeline.run(on_device.view(), jpeg);
      return copy_of(jpeg.bytes());
    });
  }
}

INSTANTIATE_TEST_SUITE_P(cuda, JpegSweep, testing::Range(0U, 16U));

// Together the streams have many times the blocks that the GPU holds, and every kernel's wait for each other.
TEST(JpegStreams, ManyFramesInFlightOnManyStreams_cuda) {
  if (const std::string reason = why_unusable(Device::cuda()); !reason.empty()) GTEST_SKIP() << reason;
  const FrameType type{rgb24, {3840, 2160}};
  const std::array<Frame, 2> frames{Frame(type, Memory::device), Frame(type, Memory::device)};
  std::array<Bytes, 2> expected;
  for (std::uint32_t i = 0; i < 2; ++i) {
    const Frame noise = random_frame(type, i);
    copy(noise, frames[i]);
    Jpeg jpeg;
    Pipeline("jpeg quality=40").run(frames[i], jpeg);
    expected[i] = copy_of(jpeg.bytes());
    Pipeline("jpeg quality=40").run(noise, jpeg);
    ASSERT_TRUE(same_levels(expected[i], jpeg.bytes(), true));
  }
  const auto encode_many = [&] {
    const auto stream = cuda::make_stream(cuda::Gpu::get(0));
    Pipeline pipeline("jpeg quality=40");
    std::array<Jpeg, 6> jpegs;
    for (int round = 0; round < 5; ++round) {
      for (std::size_t i = 0; i < jpegs.size(); ++i) pipeline.run(frames[(i + round) % 2], jpegs[i], stream.get());
      for (std::size_t i = 0; i < jpegs.size(); ++i) {
        EXPECT_TRUE(std::ranges::equal(jpegs[i].bytes(), expected[(i + round) % 2]));
      }
    }
  };
  std::vector<std::future<void>> threads(8);
  for (auto& thread : threads) thread = std::async(std::launch::async, encode_many);
  for (auto& thread : threads) thread.get();
}

class JpegFiles : public OnEachDevice, public Workspace {
 protected:
  void framelane(const std::string& arguments) const {
    ok(fmt::format("framelane run {} --device {}", arguments, name(device())));
  }
};
FRAMELANE_ON_EACH_DEVICE(JpegFiles);

TEST_P(JpegFiles, EverySinkHoldsTheSameFramesAndFfmpegReadsThem) {
  ok("ffmpeg -v error -f lavfi -i testsrc2=s=320x240:r=25 -f lavfi -i sine -t 0.48 -pix_fmt yuv420p in.mp4");
  framelane("in.mp4 'jpeg quality=95' -o frames/%05d.jpg -o a.avi -o a.mkv -o a.mjpeg -o null -o plain.y4m");
  ok(fmt::format("framelane run in.mp4 'jpeg quality=95' -o - --device {} >piped.mjpeg", name(device())));
  const std::string all = ok("cat frames/*.jpg");
  EXPECT_TRUE(same_bytes(read("a.mjpeg"), all));
  EXPECT_TRUE(same_bytes(read("piped.mjpeg"), all));
  for (const std::string file : {"a.avi", "a.mkv"}) {
    EXPECT_TRUE(same_bytes(ok("ffmpeg -v error -i " + file + " -map v -c copy -f mjpeg -"), all)) << file;
    EXPECT_EQ(shell("ffmpeg -v warning -guess_layout_max 0 -i " + file + " -f null -").err, "") << file;
    EXPECT_GT(psnr(decoded(file, "-pix_fmt yuv420p"), decoded("in.mp4")), 40) << file;
    EXPECT_THAT(ok("ffprobe -v error -show_entries stream=codec_name,avg_frame_rate -of csv " + file),
                testing::AllOf(HasSubstr("mjpeg,25/1"), HasSubstr(file == "a.avi" ? "pcm_s16le" : "aac")));
  }
  EXPECT_TRUE(same_bytes(decoded("plain.y4m"), decoded("in.mp4")));
}

TEST_P(JpegFiles, AnAviNeedsNoStepAndKeepsUnevenTiming) {
  make_clip("-vf 'setpts=N*N/25/TB' -vsync vfr -pix_fmt yuv420p in.mkv", 5);
  framelane("in.mkv -o a.avi");
  EXPECT_EQ(probe("a.avi", "packet=pts_time"), probe("in.mkv", "frame=pts_time"));
}

TEST_P(JpegFiles, MotionJpegKeepsItsFirstSize) {
  ok("framelane run test: --size 96x64 --frames 1 -o in/1.png; framelane run test: --size 33x17 --frames 1 -o "
     "in/2.png");
  framelane("in jpeg -o a.mkv -o a.avi");
  for (const char* file : {"a.mkv", "a.avi"}) EXPECT_EQ(probe(file, "frame=width,height"), "96,64,96,64");
  ok("framelane run in/2.png 'resize 96x64' -o expected.png");
  EXPECT_GT(psnr(decoded("a.mkv", "-vf select=n -pix_fmt gray"), decoded("expected.png", "-pix_fmt gray")), 35);
}

using JpegCommands = InWorkspace;

TEST_F(JpegCommands, AnAviMayBeLiveOrAPipe) {
  ok("framelane run test: --size 64x48 --fps 200 --live --frames 5 -o live.avi");
  ok("mkfifo pipe.avi; cat pipe.avi >piped.avi & framelane run test: --size 64x48 --frames 5 -o pipe.avi; wait");
  EXPECT_EQ(frame_count("live.avi"), 5);
  EXPECT_EQ(frame_count("piped.avi"), 5);
}

TEST_F(JpegCommands, WhatCannotBeWrittenTrulyIsRefused) {
  make_clip("-vf \"select='gt(t,6)+not(mod(n,5))'\" -vsync vfr -c:v libx264 faster.ts", 70);
  EXPECT_TRUE(ends_with(shell("framelane run faster.ts -o a.avi"), 1, {"fixed rate", ".mkv"}));
  EXPECT_TRUE(ends_with(shell("framelane run test: h264 -o b.avi"), 2, {"cannot hold"}));
  ok("framelane run test: --size 8x8 --frames 2 -o in/%d.png");
  EXPECT_TRUE(ends_with(shell("framelane run in --loop --frames 5 -o 'out/{name}.jpg'"), 2, {"--loop"}));
}

TEST_F(JpegCommands, APixelsShapeIsWrittenAndReadBack) {
  ok("framelane run test: 'resize 64x64' --size 96x64 --frames 1 -o a.jpg; framelane run a.jpg -o a.mp4");
  EXPECT_EQ(probe("a.jpg", "stream=sample_aspect_ratio"), "3:2");
  EXPECT_EQ(probe("a.mp4", "stream=sample_aspect_ratio"), "3:2");
}

}  // namespace
}  // namespace framelane::test
