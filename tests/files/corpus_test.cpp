#include "support/corpus.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>
#include <set>

#include "files/pictures.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

namespace fs = std::filesystem;

const std::set<fs::path> stills{".png", ".jpg", ".ppm"};
const std::set<fs::path> videos{".mp4", ".mkv", ".avi"};
const std::set<fs::path> descriptions{"", ".md", ".tsv"};

template <class Wanted>
std::vector<fs::path> files_where(Wanted wanted) {
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(corpus())) {
    if (!entry.is_directory() && wanted(entry.path())) found.push_back(entry.path());
  }
  EXPECT_FALSE(found.empty());
  return found;
}

/// The colour channels, and alpha too if it is asked for, in bytes if `like` has them.
cv::Mat comparable(const cv::Mat& picture, const cv::Mat& like, bool with_alpha) {
  cv::Mat result = picture.clone();
  if (result.channels() != 4)
    cv::cvtColor(result, result, result.channels() == 1 ? cv::COLOR_GRAY2RGBA : cv::COLOR_RGB2RGBA);
  if (!with_alpha) cv::cvtColor(result, result, cv::COLOR_RGBA2RGB);
  if (result.depth() != like.depth()) cv::Mat(result & cv::Scalar::all(0xFF00)).convertTo(result, CV_8U, 1.0 / 256);
  return result;
}

class Corpus : public PictureTest {
 protected:
  void SetUp() override {
    FRAMELANE_SKIP_WITHOUT_CORPUS();
    PictureTest::SetUp();
  }

  void expect_as_ffmpeg(const fs::path& still) const {
    const Frames frames = frames_of({still});
    const std::string options =
        fmt::format("-sws_flags bilinear+accurate_rnd+bitexact+full_chroma_int+full_chroma_inp -pix_fmt {}",
                    name(frames.report.input.format));
    EXPECT_TRUE(same_bytes(frames.bytes, decoded(still, options))) << still;
  }
};

TEST_P(Corpus, StillsMatchPillow) {
  // Pillow reads no 12-bit JPEG, and misses the transparent colour of a PNG unless it has 8 bits.
  const fs::path twelve_bits = corpus() / "jpeg-ijg/monkey12.jpg";
  const std::set<fs::path> keyed{"tbbn0g04.png", "tbbn2c16.png", "tbgn2c16.png", "tbwn0g16.png"};
  expect_as_ffmpeg(twelve_bits);

  const auto files =
      files_where([&](const fs::path& file) { return stills.contains(file.extension()) && file != twelve_bits; });
  const std::vector<cv::Mat> expected = read_pictures(files);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const cv::Mat picture = picture_of({files[i]});
    const bool with_alpha = !keyed.contains(files[i].filename());
    EXPECT_TRUE(same_pixels(comparable(picture, expected[i], with_alpha),
                            comparable(expected[i], expected[i], with_alpha), files[i].extension() == ".jpg" ? 2 : 0))
        << files[i];
    const bool is_deep = files[i].extension() == ".png" && read(files[i]).at(24) == 16;
    EXPECT_EQ(picture.depth(), is_deep ? CV_16U : CV_8U) << files[i];
    if (!with_alpha || picture.depth() != expected[i].depth()) expect_as_ffmpeg(files[i]);
  }
}

TEST_P(Corpus, VideosMatchTheFfmpegCommand) {
  for (const fs::path& file : files_where([](const fs::path& each) { return videos.contains(each.extension()); })) {
    // Y4M's header has the size, and its planes are in one layout whichever decoder made them. Some are gigabytes.
    const auto digest = [&](const std::string& command) {
      return ok(command + R"( | { read -r _ width height _; echo "$width $height"; cksum; })");
    };
    EXPECT_EQ(digest(fmt::format("framelane run '{}' --device {} -o -", file.string(), name(device()))),
              digest(fmt::format("ffmpeg -v error -i '{}' -fps_mode passthrough -strict -1 -f yuv4mpegpipe -",
                                 file.string())))
        << file;
  }
}

TEST_P(Corpus, AllElseIsASensorsRawFrame) {
  const auto is_raw = [](const fs::path& file) {
    return !stills.contains(file.extension()) && !videos.contains(file.extension()) &&
           !descriptions.contains(file.extension());
  };
  for (const fs::path& file : files_where(is_raw)) {
    EXPECT_TRUE(same_bytes(frames_of({file, Format::bayer_rggb10, Size{1920, 1080}}).bytes, read(file))) << file;
  }
}

FRAMELANE_ON_EACH_DEVICE(Corpus);

}  // namespace
}  // namespace framelane::test
