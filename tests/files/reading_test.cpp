#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "files/workspace.hpp"
#include "framelane/run.hpp"
#include "support/opencv.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

using Reading = InWorkspace;

constexpr std::size_t clip_frame_bytes = 64 * 48 * 3 / 2;

/// The frames of a file as framelane reads them.
std::string frames_of(const Input& input, const std::string& pipeline = "") {
  run({.input = input, .pipeline = pipeline, .outputs = {{"frames.raw"}}, .device = Device::cpu(), .overwrite = true});
  return Workspace::read("frames.raw");
}

std::string bytes_of(const cv::Mat& mat) { return {mat.ptr<char>(), mat.total() * mat.elemSize()}; }

TEST_F(Reading, GivesEveryFrameAsTheFfmpegCommandDoes) {
  const std::vector<std::pair<std::string, std::string>> clips{{"a.mp4", "-c:v libx264"},
                                                               {"b.avi", "-c:v mpeg4 -bf 2"},
                                                               {"c.mkv", "-c:v libx264 -pix_fmt yuv422p10le"},
                                                               {"d.ts", "-c:v mpeg2video"},
                                                               {"e.h264", ""},
                                                               {"f.y4m", "-pix_fmt yuv444p"},
                                                               {"g.mjpeg", "-pix_fmt yuvj422p"},
                                                               {"h.nut", "-c:v rawvideo -pix_fmt uyvy422"}};
  for (const auto& [file, options] : clips) {
    make_clip(fmt::format("{} {}", options, file));
    EXPECT_TRUE(same_bytes(frames_of({file}), decoded(file))) << file;
  }
}

TEST_F(Reading, WidensOtherFormatsWithoutLoss) {
  make_clip("-c:v rawvideo -pix_fmt nv21 a.nut", 2);
  EXPECT_TRUE(same_bytes(frames_of({"a.nut"}), decoded("a.nut", "-pix_fmt yuv420p")));

  make_clip("-pix_fmt yuvj440p -c:v rawvideo -color_range pc b.nut", 1);
  EXPECT_TRUE(same_bytes(frames_of({"b.nut"}).substr(0, 64 * 48), decoded("b.nut").substr(0, 64 * 48)));
}

TEST_F(Reading, ExpandsLimitedRangeGrey) {
  write("a.y4m", "YUV4MPEG2 W4 H1 F25:1 Cmono XCOLORRANGE=LIMITED\nFRAME\n\x10\x59\xa2\xeb");
  EXPECT_TRUE(same_bytes(frames_of({"a.y4m"}, "gray"), {"\x00\x55\xaa\xff", 4}, 1));
}

TEST_F(Reading, TakesVideoFromStandardInput) {
  make_clip("a.mkv");
  EXPECT_TRUE(same_bytes(ok("cat a.mkv | framelane run - -o raw:-"), decoded("a.mkv")));
}

TEST_F(Reading, DropsThePaddingOfRawRows) {
  write("a.raw", "abcd..efgh..ij.kl.ABCD..EFGH..IJ.KL.");
  const std::string options = "--format yuv420p --size 4x2 --stride 6 -o raw:-";
  EXPECT_EQ(ok("framelane run a.raw " + options), "abcdefghijklABCDEFGHIJKL");
  EXPECT_EQ(ok("cat a.raw | framelane run - " + options), "abcdefghijklABCDEFGHIJKL");
}

TEST_F(Reading, ReadsAGreyFileAsTheMosaicItIsSaidToHold) {
  write_picture("a.png", cv::repeat(cv::Mat_<std::uint8_t>({2, 2}, {0, 200, 0, 0}), 4, 4));
  const cv::Mat red(8, 8, CV_8UC3, {200, 0, 0});
  EXPECT_TRUE(same_bytes(frames_of({"a.png", Format::bayer_grbg8}, "debayer | convert rgb24"), bytes_of(red)));
}

TEST_F(Reading, SelectsFrames) {
  make_clip("a.mp4");
  const std::string all = decoded("a.mp4");
  const std::vector<std::pair<std::string, std::vector<int>>> cases{{"--start 7", {7, 8, 9}},
                                                                    {"--start 0.28s", {7, 8, 9}},
                                                                    {"--start 0.29s", {8, 9}},
                                                                    {"--frames 2", {0, 1}},
                                                                    {"--start 1 --every 4", {1, 5, 9}},
                                                                    {"--loop --start 8 --frames 4", {8, 9, 0, 1}},
                                                                    {"--loop --every 7 --frames 4", {0, 7, 4, 1}}};
  for (const auto& [options, indices] : cases) {
    std::string expected;
    for (const int index : indices) expected += all.substr(index * clip_frame_bytes, clip_frame_bytes);
    EXPECT_TRUE(same_bytes(ok("framelane run a.mp4 -o raw:- " + options), expected)) << options;
  }
}

TEST_F(Reading, TheTestSceneMovesAndHas300FramesUnlessTold) {
  const Input scene{"test:", Format::gray, Size{32, 20}};
  const std::string frames = frames_of(scene);
  ASSERT_EQ(frames.size(), 300 * 640);
  EXPECT_LT(psnr(frames.substr(0, 640), frames.substr(640, 640)), 35);
  EXPECT_EQ(run({.input = scene, .selection = {.frames = 400}}).frames, 400);
}

std::string scene_frame(Format format, Size size, const std::string& pipeline = "") {
  run({.input = {"test:", format, size},
       .pipeline = pipeline,
       .outputs = {{"a.raw"}},
       .selection = {.start = 40, .frames = 1},
       .overwrite = true});
  return Workspace::read("a.raw");
}

TEST_F(Reading, TheTestSceneIsOnePictureInEveryFormat) {
  for (const Format format : formats()) {
    EXPECT_EQ(scene_frame(format, {1, 1}).size(), packed_bytes({format, {1, 1}})) << name(format);
  }
  const auto converted = [](Format format) {
    return scene_frame(Format::rgb24, {161, 91}, fmt::format("convert {}", name(format)));
  };
  for (const Format format : {Format::gray, Format::bgra, Format::gbrp, Format::yuv444p}) {
    EXPECT_TRUE(same_bytes(scene_frame(format, {161, 91}), converted(format))) << name(format);
  }
  // The scene is converted in pieces, at whose edges the chroma filter sees other neighbours.
  for (const Format format : {Format::nv12, Format::yuv420p, Format::yuyv422}) {
    EXPECT_GT(psnr(scene_frame(format, {161, 91}), converted(format)), 50) << name(format);
  }
}

TEST_F(Reading, TheTestScenesMosaicsSampleItsColours) {
  const std::string rgb = scene_frame(Format::rgb24, {161, 91});
  for (const std::string order : {"rggb", "grbg", "gbrg", "bggr"}) {
    std::string narrow;
    std::string wide;
    for (int i = 0; i < 161 * 91; ++i) {
      const char colour = order[i / 161 % 2 * 2 + i % 161 % 2];
      narrow += rgb[3 * i + std::string_view("rgb").find(colour)];
      wide.append(2, narrow.back());
    }
    EXPECT_TRUE(same_bytes(scene_frame(parse_format("bayer_" + order + "8"), {161, 91}), narrow)) << order;
    EXPECT_TRUE(same_bytes(scene_frame(parse_format("bayer_" + order + "16"), {161, 91}), wide)) << order;
  }
}

}  // namespace
}  // namespace framelane::test
