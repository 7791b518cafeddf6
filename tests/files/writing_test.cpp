#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "files/workspace.hpp"
#include "support/opencv.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using Writing = InWorkspace;

cv::Mat noise(int type) {
  cv::Mat mat(23, 37, type);
  cv::RNG(1).fill(mat, cv::RNG::UNIFORM, 0, mat.depth() == CV_8U ? 256 : 65536);
  return mat;
}

TEST_F(Writing, AnotherDecoderSeesTheColoursThatWentIn) {
  for (const int height : {48, 720}) {
    write_picture("in.png", cv::Mat(height, 64, CV_8UC3, {100, 50, 200}));
    ok("framelane run in.png -o a.mp4 -o a.jpg --overwrite");
    EXPECT_TRUE(same_bytes(decoded("a.mp4", "-pix_fmt rgb24"), decoded("in.png"), 3)) << height;
    ok("framelane run a.mp4 -o b.jpg --overwrite");
    for (const char* file : {"a.jpg", "b.jpg"}) {
      EXPECT_TRUE(same_pixels(read_picture(file), read_picture("in.png"), 3)) << file << " " << height;
    }
  }
}

TEST_F(Writing, AMaskIsOrdinary420Video) {
  ok("framelane run test: 'gray | threshold 128' --size 64x48 --frames 2 -o a.mp4");
  EXPECT_EQ(probe("a.mp4", "stream=profile,pix_fmt"), "High,yuv420p");
}

TEST_F(Writing, Y4mIsExact) {
  for (const char* format : {"yuv420p", "yuv422p", "yuv444p", "yuv420p10le", "gray", "gray12", "gray16le"}) {
    ok(fmt::format(
        "framelane run test: --size 34x21 --frames 2 --fps 12.5 --format {} --overwrite -o a.raw -o - >a.y4m", format));
    EXPECT_TRUE(same_bytes(decoded("a.y4m"), read("a.raw"))) << format;
  }
  EXPECT_EQ(probe("a.y4m", "stream=r_frame_rate"), "25/2");
}

TEST_F(Writing, LosslessStillsAreExact) {
  const std::vector<std::pair<int, std::vector<std::string>>> cases{{CV_8UC1, {"a.png", "a.tif", "a.pgm"}},
                                                                    {CV_16UC1, {"a.png", "a.tif", "a.pgm"}},
                                                                    {CV_8UC3, {"a.png", "a.tif", "a.ppm"}},
                                                                    {CV_8UC4, {"a.png"}}};
  for (const auto& [type, names] : cases) {
    write_picture("in.png", noise(type));
    ok(fmt::format("framelane run in.png --overwrite -o {}", fmt::join(names, " -o ")));
    for (const std::string& file : names) {
      EXPECT_TRUE(same_pixels(read_picture(file), noise(type))) << file << " " << type;
    }
  }
}

TEST_F(Writing, StillsKeepSixteenBitColour) {
  const cv::Mat samples = noise(CV_16UC(12));
  write("in.raw", {samples.ptr<char>(), samples.total() * samples.elemSize()});
  ok("framelane run in.raw --format rgb48le --size 148x23 -o a.png -o a.tif -o a.ppm");
  ok("framelane run in.raw --format rgba64le --size 111x23 -o b.png");
  for (const char* file : {"a.png", "a.tif", "a.ppm"}) {
    EXPECT_TRUE(same_bytes(decoded(file, "-pix_fmt rgb48le"), read("in.raw"))) << file;
  }
  EXPECT_TRUE(same_bytes(decoded("b.png", "-pix_fmt rgba64le"), read("in.raw")));
}

TEST_F(Writing, AMosaicIsSavedUnchanged) {
  const cv::Mat mosaic = noise(CV_16UC1) & 0xFFF;
  write_picture("in.png", mosaic);
  ok("framelane run in.png --format bayer_gbrg12 -o a.pgm -o a.tif -o a.raw -o a.png");
  EXPECT_TRUE(same_pixels(read_picture("a.pgm"), mosaic));
  EXPECT_TRUE(same_pixels(read_picture("a.tif"), mosaic));
  EXPECT_TRUE(same_bytes(read("a.raw"), {mosaic.ptr<char>(), mosaic.total() * 2}));
  EXPECT_EQ(read_picture("a.png").channels(), 3);
}

TEST_F(Writing, JpegIsOfGoodQuality) {
  ok("framelane run test: --size 641x361 --frames 1 -o a.jpg -o a.png");
  EXPECT_GT(cv::PSNR(read_picture("a.jpg"), read_picture("a.png")), 35);
}

TEST_F(Writing, AGreyPictureIsAOneComponentJpeg) {
  ok("framelane run test: gray --size 641x361 --frames 1 -o a.jpg -o a.png");
  EXPECT_EQ(probe("a.jpg", "stream=pix_fmt"), "gray");
  EXPECT_GT(psnr(decoded("a.jpg"), decoded("a.png")), 38);
}

TEST_F(Writing, JpegKeepsEachSamplingUpToAnOddEdge) {
  for (const std::string sampling : {"420", "422", "444"}) {
    for (const char* size : {"1x1", "7x9", "33x17"}) {
      const Size sides = parse_size(size);
      const std::string flat(packed_bytes({parse_format("yuv" + sampling + "p"), sides}), '\x90');
      write("in.raw", flat);
      ok(fmt::format("framelane run in.raw --format yuv{}p --size {} -o a.jpg --overwrite", sampling, size));
      // Limited range becomes full: luma 144 is 149, and chroma 146.
      const std::size_t luma = static_cast<std::size_t>(sides.width) * sides.height;
      EXPECT_TRUE(same_bytes(decoded("a.jpg"), std::string(luma, '\x95') + std::string(flat.size() - luma, '\x92'), 1))
          << sampling << " " << size;
    }
  }
}

TEST_F(Writing, StillsAreTheSameOnAnyNumberOfThreadsAndStopAtAFailure) {
  const std::string run = "framelane run test: --size 96x64 --frames 30 ";
  ok(run + "--threads 1 -o one/%d.jpg -o one/%d.png; " + run +
     "--threads 7 -o many/%d.jpg -o many/%d.png; diff -r one many");
  EXPECT_EQ(files().size(), 120);
  EXPECT_TRUE(ends_with(shell("mkdir full; ln -s /dev/full full/3.png; " + run + "--threads 7 -o full/%d.png"), 1,
                        {"No space left"}));
  EXPECT_EQ(ok("ls full"), "0.png\n1.png\n2.png\n3.png\n");
}

TEST_F(Writing, PatternsTakeTheInputsIndexAndStem) {
  make_clip("in.mp4");
  ok("mv in.mp4 '5%d.mp4'; framelane run '5%d.mp4' --start 2 --every 5 -o 'new/{name}/%05d.jpg' -o '%d%%.raw' "
     "-o '12:30 (50%).mkv'");
  EXPECT_THAT(files(),
              ElementsAre("12:30 (50%).mkv", "2%.raw", "5%d.mp4", "7%.raw", "new/5%d/00002.jpg", "new/5%d/00007.jpg"));
}

TEST_F(Writing, EachOutputTakesTheValueThatItNames) {
  write("in.raw", "\x01\x09\x05\x02");
  ok("framelane run in.raw 'threshold 4 | @mask | crop 1x1 x=1 y=0' --format gray --size 4x1 "
     "-o @mask=mask.raw -o last.raw -o @in=a=b.raw");
  EXPECT_EQ(read("mask.raw"), std::string("\0\xff\xff\0", 4));
  EXPECT_EQ(read("last.raw"), "\xff");
  EXPECT_EQ(read("a=b.raw"), read("in.raw"));
}

TEST_F(Writing, SaysThatY4mLosesTheMatrix) {
  make_clip("-colorspace bt709 in.mp4");
  EXPECT_TRUE(ends_with(shell("framelane run in.mp4 -o a.y4m"), 0, {"Y4M cannot record a colour matrix"}));
}

}  // namespace
}  // namespace framelane::test
