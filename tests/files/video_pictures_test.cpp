#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "files/pictures.hpp"

namespace framelane::test {
namespace {

/// An MP4 track's header has nine big-endian entries, whose first two bytes are their whole part.
std::string with_matrix(std::string mp4, const std::array<int, 4>& matrix) {
  const std::size_t start = mp4.find("tkhd") + 44;
  const std::array<std::size_t, 4> entries{0, 1, 3, 4};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    mp4.replace(start + 4 * entries[i], 2, {matrix[i] < 0 ? '\xff' : '\0', static_cast<char>(matrix[i])});
  }
  return mp4;
}

class VideoPictures : public PictureTest {
 protected:
  static constexpr int bar_width = 32;
  inline static const std::vector<cv::Vec3b> colours{{235, 235, 235}, {200, 200, 20}, {20, 200, 200}, {20, 200, 20},
                                                     {200, 20, 200},  {200, 20, 20},  {20, 20, 200},  {40, 40, 40}};

  /// Has the ffmpeg command encode the bars, through a filter that says how.
  void make_bars(const std::string& filter, const std::string& output) const {
    cv::Mat bars;
    cv::resize(cv::Mat(colours).t(), bars, {}, bar_width, 64, cv::INTER_NEAREST);
    write("bars.raw", {bars.ptr<char>(), bars.total() * 3});
    ok(fmt::format("ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {}x64 -i bars.raw -vf {} {}", bars.cols, filter,
                   output));
  }

  static cv::Mat middles_of_bars(const std::string& file) {
    const cv::Mat picture = picture_of({file}, "convert rgb24");
    cv::Mat middles;
    for (int x = bar_width / 2; x < picture.cols; x += bar_width) middles.push_back(picture.at<cv::Vec3b>(32, x));
    return middles;
  }

  /// The ffmpeg command's frames after a filter, in the format that framelane gave.
  [[nodiscard]] testing::AssertionResult is_read_as(const std::string& file, const std::string& filter) const {
    const Frames frames = frames_of({file}, "convert yuv420p");
    return same_bytes(frames.bytes, decoded(file, "-pix_fmt yuv420p -vf " + filter));
  }
};

TEST_P(VideoPictures, BarsHaveTheirColoursWhateverTheMatrixRangeAndDepth) {
  for (const char* matrix : {"smpte170m", "bt709"}) {
    for (const char* range : {"tv", "pc"}) {
      for (const char* codec : {"libx264 -pix_fmt yuv420p", "libx264 -pix_fmt yuv420p10le",
                                "libx265 -x265-params log-level=error -pix_fmt yuv420p10le"}) {
        make_bars(fmt::format("zscale=matrix={}:range={}", matrix, range),
                  fmt::format("-c:v {} -qp 1 -colorspace {} -color_range {} a.mp4", codec, matrix, range));
        EXPECT_TRUE(same_pixels(middles_of_bars("a.mp4"), cv::Mat(colours), 2)) << matrix << range << codec;
      }
    }
  }
}

TEST_P(VideoPictures, HdrBarsComeBackAsTheSdrThatTheyWereMadeFrom) {
  // zimg puts SDR's white at 80 nits here, which is below the knee of the curve. Ours is at 203.
  const cv::Mat expected = cv::Mat(colours) * std::pow(80.0 / 203, 1 / 2.4);
  for (const char* codec :
       {"libx265 -x265-params log-level=error -qp 1 -pix_fmt yuv420p10le a.mp4", "ffv1 -pix_fmt yuv444p12le a.mkv"}) {
    make_bars("zscale=tin=bt709:pin=bt709:t=smpte2084:p=bt2020:m=bt2020nc:r=tv:npl=80",
              fmt::format("-color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc -c:v {}", codec));
    const std::string_view options = codec;
    // The darkest channel of a vivid colour moves by several levels for one count of 10-bit PQ.
    const cv::Mat middles = middles_of_bars(std::string(options.substr(options.rfind(' ') + 1))).reshape(1);
    EXPECT_TRUE(same_pixels(cv::max(middles, 27), cv::max(expected.reshape(1), 27), 2)) << codec;
  }
}

TEST_P(VideoPictures, HdrIsToneMappedOnlyForOutputsThatNeedIt) {
  for (const std::string transfer : {"smpte2084", "arib-std-b67"}) {
    make_clip("-pix_fmt yuv420p10le -colorspace bt2020nc -color_primaries bt2020 -color_trc " + transfer + " in.mp4",
              2);
    ok(fmt::format("framelane run in.mp4 --overwrite -o a.y4m -o a.mp4 --device {}", name(device())));
    EXPECT_TRUE(same_bytes(decoded("a.y4m"), decoded("in.mp4")));
    EXPECT_EQ(probe("a.mp4", "stream=color_space,color_transfer,color_primaries"), "bt709,bt709,bt709");
    EXPECT_GT(psnr(decoded("a.mp4"), frames_of({"in.mp4"}, "convert yuv420p").bytes), 30);
    EXPECT_LT(psnr(decoded("a.mp4"), decoded("in.mp4", "-pix_fmt yuv420p")), 25);
  }
}

TEST_P(VideoPictures, OddSizesKeepEveryPixel) {
  for (const char* options : {"-c:v ffv1 -pix_fmt yuv420p", "-c:v libx264 -pix_fmt yuv444p"}) {
    make_clip(fmt::format("-s 459x239 {} a.mkv", options), 2);
    const Frames frames = frames_of({"a.mkv"});
    EXPECT_EQ(frames.report.input.size, (Size{459, 239}));
    EXPECT_TRUE(same_bytes(frames.bytes, decoded("a.mkv"))) << options;
  }
}

TEST_P(VideoPictures, ADisplayMatrixTurnsAndMirrors) {
  make_clip("plain.mp4", 3);
  const std::vector<std::pair<std::array<int, 4>, std::string>> cases{{{0, 1, -1, 0}, "transpose=clock"},
                                                                      {{0, -1, 1, 0}, "transpose=cclock"},
                                                                      {{0, 1, 1, 0}, "transpose=cclock_flip"},
                                                                      {{0, -1, -1, 0}, "transpose=clock_flip"},
                                                                      {{-1, 0, 0, -1}, "hflip,vflip"},
                                                                      {{-1, 0, 0, 1}, "hflip"},
                                                                      {{1, 0, 0, -1}, "vflip"}};
  for (const auto& [matrix, filter] : cases) {
    write("a.mp4", with_matrix(read("plain.mp4"), matrix));
    EXPECT_TRUE(same_bytes(frames_of({"a.mp4"}, "convert yuv420p").bytes, decoded("plain.mp4", "-vf " + filter)))
        << filter;
  }
}

TEST_P(VideoPictures, ChromaStaysInPlaceWhenAnOddWidthIsMirrored) {
  make_clip("-s 65x48 -c:v ffv1 -pix_fmt yuv420p plain.mov", 1);
  write("a.mov", with_matrix(read("plain.mov"), {-1, 0, 0, 1}));
  cv::Mat expected;
  cv::flip(picture_of({"plain.mov"}, "convert rgb24"), expected, 1);
  EXPECT_TRUE(same_pixels(picture_of({"a.mov"}, "convert rgb24"), expected));
}

TEST_P(VideoPictures, InterlacedVideoIsDeinterlacedInItsFieldOrder) {
  for (const char* codec : {"mpeg2video", "libx264"}) {
    for (const int top_first : {0, 1}) {
      make_clip(fmt::format("-c:v {} -flags +ildct+ilme -top {} a.ts", codec, top_first), 10, "320x240");
      EXPECT_TRUE(is_read_as("a.ts", top_first == 1 ? "bwdif=0:tff" : "bwdif=0:bff")) << codec << top_first;
      EXPECT_FALSE(is_read_as("a.ts", top_first == 1 ? "bwdif=0:bff" : "bwdif=0:tff")) << codec << top_first;
    }
  }
}

TEST_P(VideoPictures, ADeinterlacedFrameIsTheSameFromAnyStart) {
  make_clip("-flags +ildct -g 10 a.mp4", 60, "320x240");
  const std::string all = frames_of({"a.mp4"}).bytes;
  const std::size_t frame = all.size() / 60;
  for (const int start : {1, 39, 40, 41, 59}) {
    const Frames one = frames_of({"a.mp4"}, "", {.start = start, .frames = 1});
    EXPECT_TRUE(same_bytes(one.bytes, all.substr(start * frame, frame))) << start;
  }
  ok(fmt::format("framelane run a.mp4 --frames 3 -o b.mp4 --device {}", name(device())));
  EXPECT_EQ(probe("b.mp4", "frame=pts_time"), "0.000000,0.040000,0.080000");
}

TEST_P(VideoPictures, InterlacingMayStartStopAndChangeSizeMidway) {
  make_clip("0.h264", 3, "320x240");
  make_clip("-flags +ildct 1.h264", 3, "320x240");
  make_clip("-flags +ildct 2.h264", 3, "160x128");
  ok(fmt::format(
      "cat 0.h264 1.h264 2.h264 0.h264 >a.h264; framelane run a.h264 'convert yuv420p' -o %02d.raw --device {}",
      name(device())));
  EXPECT_TRUE(same_bytes(ok("cat *.raw"), decoded("0.h264") + decoded("1.h264", "-vf bwdif=0") +
                                              decoded("2.h264", "-vf bwdif=0") + decoded("0.h264")));
}

FRAMELANE_ON_EACH_DEVICE(VideoPictures);

}  // namespace
}  // namespace framelane::test
