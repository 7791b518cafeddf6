#include <fmt/format.h>
#include <sys/resource.h>

#include "files/workspace.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using BadInput = InWorkspace;

TEST_F(BadInput, AWrongPipelineIsShownBeforeTheInputIsOpened) {
  EXPECT_TRUE(ends_with(shell("framelane run missing.mp4 'gray | sobl' -o a.mp4"), 2, {"^", "sobel"}));
  EXPECT_TRUE(ends_with(shell("framelane run test: 'crop 100x100' --size 64x48 -o a.mp4"), 2, {"^", "64x48"}));
  EXPECT_THAT(files(), ElementsAre());
}

TEST_F(BadInput, AWrongCommandSaysWhatIsWrong) {
  make_clip("in.mp4");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a command is needed"},
      {"walk", "walk"},
      {"run", "INPUT"},
      {"run test: --speed 2", "--speed"},
      {"run test: -o a.gif", ".mp4"},
      {"run test: -o %05d.mp4", "one file"},
      {"run test: -o %d/a.png", "folder"},
      {"run test: -o @absent=a.mp4", "absent"},
      {"run test: --format rgb42", "rgb24"},
      {"run test: --size 40000x2", "32768"},
      {"run test: --size 20000x20000", "250 million"},
      {"run test: --device tpu", "cuda"},
      {"run test: --threads -1", "--threads"},
      {"run test: --frames 0", "--frames"},
      {"run test: --every 0", "--every"},
      {"run test: --start soon", "12.5s"},
      {"run test: --start -1", "negative"},
      {"run test: --fps 0", "--fps"},
      {"run test: --fps 1/0", "frame rate"},
      {"run in.mp4 in.mp4 in.mp4", "glob in quotes"},
      {"run a.raw --format gray", "--size"},
      {"run a.raw --format rgb24 --size 4x4 --stride 11", "12 bytes"},
      {"run in.mp4 --stride 64", "raw input"},
      {"run in.mp4 --size 32x32", "resize"},
      {"run in.mp4 --format bayer_rggb8", "yuv420p"},
      {"run - --loop --format gray --size 1x1", "only once"},
      {"ops sobl", "sobel"}};
  for (const auto& [arguments, phrase] : cases) {
    EXPECT_TRUE(ends_with(shell("framelane " + arguments), 2, {phrase})) << arguments;
  }
  EXPECT_THAT(files(), ElementsAre("in.mp4"));
}

TEST_F(BadInput, AUrlIsRefusedWithoutItsPassword) {
  for (const char* arguments : {"none://me:secret@host.invalid/a", "test: -o none://me:secret@host.invalid/a.mp4"}) {
    const Outcome outcome = shell(fmt::format("framelane run {}", arguments));
    EXPECT_TRUE(ends_with(outcome, 2, {"network"}));
    EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("secret")));
  }
}

TEST_F(BadInput, AUrlInTheWrongPlaceIsRefusedWithoutItsPassword) {
  for (const char* arguments :
       {"test: --device none://me:secret@host.invalid/a", "$PWD/none:/me:secret@host.invalid/a",
        "test: -o ./none://me:secret@host.invalid/a.mp4", "test: gray none:// none://me:secret@host.invalid/a"}) {
    const Outcome outcome = shell(fmt::format("framelane run {}", arguments));
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("secret")));
  }
}

TEST_F(BadInput, AnUnreadableFileNamesTheCause) {
  make_clip("whole.mp4");
  ok("mkdir folder; touch empty.mp4; echo hello >text.mp4; head -c 1000 whole.mp4 >half.mp4; ln -s loop loop; "
     "ffmpeg -v error -f lavfi -i sine -t 0.1 sound.wav");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"missing.mp4", "No such file"}, {"folder", "no pictures"},   {"loop", "symbolic links"},
      {"empty.mp4", "is empty"},       {"text.mp4", "not a video"}, {"half.mp4", "moov atom not found"},
      {"sound.wav", "holds no video"}};
  for (const auto& [file, phrase] : cases) {
    EXPECT_TRUE(ends_with(shell("framelane run -o new/a.mp4 " + file), 1, {file, phrase}));
  }
  EXPECT_TRUE(ends_with(shell("framelane run whole.mp4 --start 10 -o new/a.mp4"), 1, {"past the end", "9"}));
  EXPECT_FALSE(std::filesystem::exists("new"));
}

TEST_F(BadInput, ARawFileOfTheWrongLengthGivesBothCounts) {
  write("in.raw", std::string(1000, 'x'));
  const std::string options = " --format rgb24 --size 16x16 -o a.raw";
  EXPECT_TRUE(ends_with(shell("framelane run in.raw" + options), 1, {"1000 bytes", "768 bytes"}));
  EXPECT_THAT(files(), ElementsAre("in.raw"));
  EXPECT_TRUE(ends_with(shell("cat in.raw | framelane run -" + options), 1, {"1000 bytes", "768 bytes"}));
  EXPECT_EQ(read("a.raw").size(), 768);
}

TEST_F(BadInput, AFileCutShortKeepsWhatWasReadable) {
  const std::vector<std::pair<std::string, std::string>> clips{
      {"in.mkv", ""}, {"in.mp4", "-movflags faststart"}, {"in.avi", ""}, {"in.y4m", ""}};
  for (const auto& [file, options] : clips) {
    make_clip(fmt::format("{} {}", options, file), 40, "320x240");
    const std::string start = decoded(file, "-frames:v 5");
    std::filesystem::resize_file(file, std::filesystem::file_size(file) * 2 / 3);
    EXPECT_TRUE(ends_with(shell("rm -f a.*; framelane run -o a.raw -o a.mp4 " + file), 1, {file, "cut short"}));
    EXPECT_TRUE(same_bytes(read("a.raw").substr(0, start.size()), start)) << file;
    EXPECT_EQ(frame_count("a.mp4") * (start.size() / 5), read("a.raw").size()) << file;
  }
}

TEST_F(BadInput, AFileCutInItsSoundOrBetweenFramesIsCutShortToo) {
  for (const std::string file : {"in.avi", "in.flv"}) {
    ok("ffmpeg -v error -f lavfi -i testsrc2=s=64x48 -f lavfi -i sine -t 2 -c:v libx264 -c:a pcm_s16le " + file);
    ok("framelane run -o null " + file);
    const std::string whole = read(file);
    for (std::size_t tenth = 4; tenth < 10; ++tenth) {
      write("cut_" + file, whole.substr(0, whole.size() * tenth / 10));
      EXPECT_TRUE(ends_with(shell("framelane run -o null cut_" + file), 1, {"cut short"})) << file << tenth;
    }
  }
  ok("ffmpeg -v error -i in.avi -c copy -f avi - >piped.avi; framelane run piped.avi -o null");
}

TEST_F(BadInput, AStillCutShortFails) {
  for (const std::string file : {"in.jpg", "in.png"}) {
    make_clip(file, 1, "320x240");
    std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2);
    EXPECT_TRUE(ends_with(shell("framelane run -o null " + file), 1, {file}));
  }
}

TEST_F(BadInput, AJpegThatIsDamagedInTheMiddleFails) {
  make_clip("whole.jpg", 1, "320x240");
  for (const char byte : {'\0', 'U', '\xff'}) {
    std::string bytes = read("whole.jpg");
    write("in.jpg", bytes.replace(bytes.size() / 2, 600, 600, byte));
    EXPECT_TRUE(ends_with(shell("rm -f a.raw; framelane run in.jpg -o a.raw"), 1, {"in.jpg is damaged"})) << int{byte};
    EXPECT_EQ(read("a.raw").size(), 320 * 240 * 3);
  }
}

TEST_F(BadInput, ATiffThatWouldComeOutBlankIsRefused) {
  run_pillow("Image.new('RGB', (16, 16), 'red').save('a.tif', compression='jpeg')");
  EXPECT_TRUE(ends_with(shell("framelane run a.tif"), 1, {"a.tif", "JPEG compression"}));
}

TEST_F(BadInput, ReadingGoesOnPastDamage) {
  make_clip("-g 10 in.mp4", 40, "320x240");
  const std::string whole = decoded("in.mp4");
  std::string bytes = read("in.mp4");
  write("in.mp4", bytes.replace(bytes.size() / 2, 600, 600, '\xff'));
  EXPECT_TRUE(ends_with(shell("framelane run in.mp4 -o a.raw"), 1, {"damaged"}));
  const std::string kept = read("a.raw");
  const std::size_t last_ten = whole.size() / 4;
  ASSERT_GT(kept.size(), 3 * last_ten);
  EXPECT_TRUE(same_bytes(kept.substr(kept.size() - last_ten), whole.substr(3 * last_ten)));
}

TEST_F(BadInput, ADeclaredSizePastTheLimitsIsRefused) {
  write("wide.y4m", "YUV4MPEG2 W40000 H2 F25:1 C420\nFRAME\n");
  write("vast.y4m", "YUV4MPEG2 W30000 H30000 F25:1 C420\nFRAME\n");
  write("wide.pgm", "P5\n40000 1\n255\n" + std::string(40000, 'x'));
  write("vast.pgm", "P5\n16000 16000\n255\n" + std::string(40000, 'x'));
  for (const std::string extension : {"y4m", "pgm"}) {
    EXPECT_TRUE(ends_with(shell("framelane run wide." + extension), 1, {"32768 pixels a side"}));
    EXPECT_TRUE(ends_with(shell("framelane run vast." + extension), 1, {"250 million pixels"}));
  }
}

TEST_F(BadInput, AStillPastTheLimitsIsRefusedBeforeMemoryIsTaken) {
  make_clip("small.jpg", 1);
  make_clip("small.png", 1);
  rusage before{};
  ASSERT_EQ(getrusage(RUSAGE_CHILDREN, &before), 0);
  const std::vector<std::pair<std::array<int, 2>, std::string>> cases{{{40'000, 6'000}, "32768 pixels a side"},
                                                                      {{30'000, 30'000}, "250 million pixels"}};
  for (const auto& [size, phrase] : cases) {
    const auto word = [](int value) { return std::string{static_cast<char>(value >> 8), static_cast<char>(value)}; };
    std::string jpeg = read("small.jpg");
    write("a.jpg", jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, word(size[1]) + word(size[0])));
    write("a.png", read("small.png").replace(16, 8, word(0) + word(size[0]) + word(0) + word(size[1])));
    for (const char* file : {"a.jpg", "a.png"}) {
      EXPECT_TRUE(ends_with(shell(fmt::format("framelane run {}", file)), 1, {file, phrase}));
    }
  }
  // The largest child so far, in kilobytes. Either frame would take over 700 MB.
  rusage children{};
  ASSERT_EQ(getrusage(RUSAGE_CHILDREN, &children), 0);
  EXPECT_LT(children.ru_maxrss, before.ru_maxrss + 400'000);
}

TEST_F(BadInput, AFileNeverOpensAnother) {
  make_clip("private.ts");
  write("concat.mp4", "ffconcat version 1.0\nfile private.ts\n");
  write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nprivate.ts\n#EXT-X-ENDLIST\n");
  EXPECT_TRUE(ends_with(shell("framelane run concat.mp4 -o a.raw"), 1, {"playlist"}));
  EXPECT_TRUE(ends_with(shell("framelane run list.m3u8 -o a.raw"), 1, {"list.m3u8"}));
  EXPECT_FALSE(std::filesystem::exists("a.raw"));
}

TEST_F(BadInput, AFullDiskIsNamed) {
  for (const char* extension : {"mp4", "mkv", "h264", "y4m", "raw", "png", "jpg"}) {
    const std::string script = "ln -s /dev/full a.{0}; framelane run test: --size 64x48 --frames 1 -o a.{0}";
    EXPECT_TRUE(ends_with(shell(fmt::format(fmt::runtime(script), extension)), 1, {"No space left on device"}));
  }
}

TEST_F(BadInput, AWriteThatFailsMidwayEndsAnEndlessRun) {
  const std::string endless = "framelane run test: --size 64x48 --device cpu --loop -o null ";
  EXPECT_TRUE(ends_with(shell("ulimit -f 64; " + endless + "-o a.mp4"), 1, {"a.mp4", "File too large"}));
  EXPECT_TRUE(ends_with(shell(endless + "-o - | head -c 1"), 1, {"standard output", "Broken pipe"}));
  EXPECT_TRUE(ends_with(shell("touch file; " + endless + "-o file/a.mp4"), 1, {"file", "Not a directory"}));
}

TEST_F(BadInput, AVideoThatRunsOutOfRoomPlaysUpToThere) {
  ok("ffmpeg -v error -f lavfi -i testsrc2=s=160x120:r=25 -f lavfi -i sine -t 1 -pix_fmt yuv420p in.mp4");
  for (const std::string name : {"a.mp4", "a.mov"}) {
    EXPECT_TRUE(ends_with(shell("ulimit -f 300; framelane run in.mp4 --device cpu --loop -o " + name), 1,
                          {name, "File too large"}));
    EXPECT_GT(std::filesystem::file_size(name), 200'000);
    const std::string frames = decoded(name, "-xerror");
    const std::string first_lap = decoded("in.mp4");
    EXPECT_GT(frames.size(), 2 * first_lap.size());
    EXPECT_GT(psnr(frames.substr(0, first_lap.size()), first_lap), 35);
  }
}

TEST_F(BadInput, AFailedOutputWakesAnInputThatIsWaiting) {
  EXPECT_TRUE(ends_with(
      shell("mkfifo in; exec 3<>in; printf 12 >&3; framelane run in --format gray --size 2x1 -o - >/dev/full"), 1,
      {"No space left"}));
}

TEST_F(BadInput, AnUnusableGpuIsAnErrorBeforeAnyFileIsTouched) {
  EXPECT_TRUE(ends_with(shell("framelane run test: --device cuda:99 -o new/a.mp4"), 1, {"cannot use cuda:99: "}));
  EXPECT_FALSE(std::filesystem::exists("new"));
}

}  // namespace
}  // namespace framelane::test
