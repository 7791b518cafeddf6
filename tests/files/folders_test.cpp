#include <fmt/format.h>

#include "files/pictures.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Folders : public PictureTest {
 protected:
  /// A picture of one row, whose pixels are the text's characters. Its content says what it is, whatever its name.
  static void put(const fs::path& file, const std::string& pixels) {
    fs::create_directories(fs::absolute(file).parent_path());
    write(file, fmt::format("P5\n{} 1\n255\n{}", pixels.size(), pixels));
  }

  /// One for each letter.
  static void put_all(const std::vector<std::string>& files) {
    char letter = 'a';
    for (const std::string& file : files) put(file, {letter++});
  }

  [[nodiscard]] Outcome framelane(const std::string& arguments) const {
    return shell(fmt::format("framelane run {} --device {}", arguments, name(device())));
  }
};

TEST_P(Folders, AreReadInNaturalOrderWithoutTheirClutter) {
  put_all({"in/2.png", "in/10.png", "in/a 9.PNG", "in/A 010.jpg", "in/a 99999999999999999999.tif", "in/été.JPG"});
  for (const char* file : {"in/Thumbs.db", "in/.DS_Store", "in/._2.png", "in/desktop.ini"}) write(file, "clutter");
  const Frames frames = frames_of({"in"});
  EXPECT_EQ(frames.bytes, "abcdef");
  EXPECT_THAT(frames.report.notes, ElementsAre());
  EXPECT_EQ(frames_of({"in/*"}).bytes, "abcdef");
}

TEST_P(Folders, SayWhatElseTheyHold) {
  put_all({"in/1.png", "in/more/2.png"});
  ok("touch in/clip.mp4; mkfifo in/pipe.png");
  const Frames frames = frames_of({"in/"});
  EXPECT_EQ(frames.bytes, "a");
  EXPECT_THAT(frames.report.notes, ElementsAre(testing::AllOf(HasSubstr("3 "), HasSubstr("in/clip.mp4"))));
}

TEST_P(Folders, ASequenceStartsAnywhereAndMayHaveGaps) {
  put_all({"f/x00098.png", "f/x00099.png", "f/x00205.png", "f/x100000.png", "f/x7.png", "f/x12.png", "f/y00100.png"});
  EXPECT_EQ(frames_of({"f/x%05d.png"}).bytes, "abcd");
  EXPECT_EQ(frames_of({"f/x%d.png"}).bytes, "efd");
}

TEST_P(Folders, ASequenceThatWasWrittenIsReadBack) {
  const std::string scene = ok("framelane run test: --size 16x8 --frames 12 -o %d.png -o %03d.raw -o raw:-");
  EXPECT_TRUE(same_bytes(frames_of({"%d.png"}).bytes, scene));
  EXPECT_TRUE(same_bytes(frames_of({"%03d.raw", Format::rgb24, Size{16, 8}}).bytes, scene));
}

TEST_P(Folders, AGlobMaySpanFoldersAndOneThatExistsIsTakenAsNamed) {
  put_all({"day2/1.png", "day10/1.png", "day10/2.jpg", "Trip [2024]/1.png", "Trip 2/1.png", "50%d/1.png"});
  EXPECT_EQ(frames_of({"day*/*.png"}).bytes, "ab");
  EXPECT_EQ(frames_of({"day1?/[12].*"}).bytes, "bc");
  EXPECT_EQ(frames_of({"Trip [2024]/*.png"}).bytes, "d");
  EXPECT_EQ(frames_of({"50%d/%d.png"}).bytes, "f");
}

TEST_P(Folders, EachPictureKeepsItsNameSizeAndFormat) {
  fs::create_directory("in");
  make_clip("in/b.jpg", 1, "32x50");
  make_clip("-pix_fmt gray16be file:in/50%.png", 1, "20x10");
  make_clip("-pix_fmt rgb24 in/c.tif", 1);
  EXPECT_TRUE(ends_with(framelane("in -o out/{name}.png"), 0, {"3 frames"}));
  const std::vector<cv::Mat> pictures =
      read_pictures({"out/b.png", "in/b.jpg", "out/50%.png", "in/50%.png", "out/c.png", "in/c.tif"});
  for (std::size_t i = 0; i < pictures.size(); i += 2) EXPECT_TRUE(same_pixels(pictures[i], pictures[i + 1])) << i;
}

TEST_P(Folders, OrderHoldsWithManyDecoders) {
  std::string expected;
  for (int i = 0; i < 60; ++i) {
    const std::string pixels(i % 7 == 0 ? 30'000 : 8, static_cast<char>('0' + i));
    put(fmt::format("in/{}.pgm", i), pixels);
    expected += pixels;
  }
  EXPECT_TRUE(ends_with(framelane("in --threads 8 -o out/%02d.raw"), 0, {"60 frames"}));
  EXPECT_TRUE(same_bytes(ok("cat out/*"), expected));
}

TEST_P(Folders, ADamagedPictureIsNamedAndCostsNoOther) {
  put_all({"in/1.png", "in/3.png", "in/5.png"});
  ok("echo text >in/0.jpg; touch in/2.png; ln -s nowhere in/4.png");
  EXPECT_TRUE(ends_with(framelane("in -o {name}-%d.raw"), 1, {"in/0.jpg", "in/2.png is empty", "in/4.png"}));
  EXPECT_EQ(ok("ls *.raw; cat *.raw"), "1-1.raw\n3-3.raw\n5-5.raw\nabc");
}

TEST_P(Folders, PicturesThatAreNotSelectedAreNotRead) {
  put_all({"in/2.png", "in/5.png", "in/8.png"});
  ok("touch in/{0,1,3,4,6,7,9,10,11}.png");
  EXPECT_EQ(frames_of({"in"}, "", {.start = 2, .frames = 3, .every = 3}).bytes, "abc");
  EXPECT_EQ(frames_of({.path = "in", .fps = 10}, "", {.start = Seconds(0.5), .frames = 2, .every = 3}).bytes, "bc");
  EXPECT_TRUE(ends_with(framelane("in --start 12"), 1, {"past the end", "11"}));
}

TEST_P(Folders, ALoopNeverReadsItsOwnOutput) {
  put_all({"1.pgm", "2.pgm", "3.pgm"});
  EXPECT_TRUE(ends_with(framelane(". --loop --start 1 --every 2 --frames 40 -o z%03d.pgm"), 0, {"40 frames"}));
  EXPECT_EQ(frames_of({"z*"}).bytes, "bacbacbacbacbacbacbacbacbacbacbacbacbacb");
}

TEST_P(Folders, NoPictureIsOverwrittenOrLostToAnother) {
  put_all({"in/1.png", "in/2.jpg", "in/3.png", "twins/a.jpg", "twins/a.png"});
  ok("mkdir links old; ln in/2.jpg links/3.png; touch old/3.png");
  const std::vector<std::string> before = files();
  for (const char* output :
       {"in/{name}.png", "in/{name}.jpg", "in/%d.png", "links/{name}.png", "in/3.png --frames 1"}) {
    EXPECT_TRUE(ends_with(framelane(fmt::format("in --overwrite -o {}", output)), 2, {"is the input"})) << output;
  }
  EXPECT_TRUE(ends_with(framelane("twins --overwrite -o {name}.png"), 2, {"twins/a.jpg and twins/a.png"}));
  EXPECT_TRUE(ends_with(framelane("in -o {name}.png -o 2.png"), 2, {"same file"}));
  EXPECT_TRUE(ends_with(framelane("in -o %d.png -o {name}.png"), 2, {"same file"}));
  EXPECT_TRUE(ends_with(framelane("in -o old/{name}.png"), 2, {"old/3.png exists"}));
  EXPECT_TRUE(ends_with(framelane("in -o {name}.mp4"), 2, {"one file"}));
  EXPECT_TRUE(ends_with(framelane("in -o one.png"), 2, {"one picture"}));
  EXPECT_EQ(files(), before);
  EXPECT_EQ(frames_of({"in"}).bytes, "abc");
}

TEST_P(Folders, OneWithNoPictureSaysSo) {
  ok("mkdir empty; touch clip.mp4");
  for (const std::string input : {"empty", "*.png", "*.mp4", "missing/%05d.png"}) {
    EXPECT_TRUE(ends_with(framelane("'" + input + "'"), 1, {"no pictures", input}));
  }
}

FRAMELANE_ON_EACH_DEVICE(Folders);

}  // namespace
}  // namespace framelane::test
