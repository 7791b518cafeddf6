#include "files/workspace.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using Safety = InWorkspace;

const std::string scene = "framelane run test: --size 64x48 --frames 3 ";

TEST_F(Safety, AnExistingFileStopsTheRunBeforeAnyWork) {
  write("old.mp4", "old");
  EXPECT_TRUE(ends_with(shell(scene + "-o new/a.mp4 -o old.mp4"), 2, {"old.mp4 exists", "--overwrite"}));
  EXPECT_EQ(read("old.mp4"), "old");
  EXPECT_THAT(files(), ElementsAre("old.mp4"));
}

TEST_F(Safety, SoDoesAnyMatchOfAPatternAndNothingElse) {
  ok("mkdir d; touch d/f12.png d/f0012.png d/f001.jpg d/g001.png d/f00x.png");
  ok(scene + "-o d/f%03d.png; rm d/f00[0-2].png; touch d/f1234.png");
  EXPECT_TRUE(ends_with(shell(scene + "-o d/f%03d.png"), 2, {"f1234.png exists"}));
}

TEST_F(Safety, OverwriteReplacesByRenameAndKeepsLinksAndPrivacy) {
  write("old.mp4", "old");
  write("1.png", "old");
  ok("chmod 600 old.mp4; ln old.mp4 hard; ln -s old.mp4 soft.mp4");
  ok(scene + "-o soft.mp4 -o %d.png --overwrite");
  EXPECT_EQ(frame_count("old.mp4"), 3);
  EXPECT_EQ(frame_count("1.png"), 1);
  EXPECT_EQ(read("hard"), "old");
  EXPECT_EQ(ok("stat -c %a old.mp4; readlink soft.mp4"), "600\nold.mp4\n");
  EXPECT_THAT(files(), ElementsAre("0.png", "1.png", "2.png", "hard", "old.mp4", "soft.mp4"));
}

TEST_F(Safety, AFailedRunKeepsTheOldFileAndEarlierPartialOnes) {
  write("a.raw", "old");
  const std::string run = " | framelane run - --format gray --size 2x1 -o a.raw --overwrite";
  EXPECT_TRUE(ends_with(shell("printf 123" + run), 1, {"a.partial.raw"}));
  EXPECT_TRUE(ends_with(shell("printf 456" + run), 1, {"a.partial2.raw"}));
  EXPECT_EQ(read("a.raw"), "old");
  ok("printf 78" + run);
  EXPECT_EQ(ok("cat a.raw a.partial.raw a.partial2.raw"), "781245");
}

TEST_F(Safety, OneOutputsFailureKeepsTheOldFilesOfAll) {
  write("a.mp4", "old");
  EXPECT_TRUE(ends_with(shell(scene + "-o a.mp4 -o - --overwrite >/dev/full"), 1, {"No space left"}));
  EXPECT_EQ(read("a.mp4"), "old");
}

TEST_F(Safety, AKilledRunKeepsTheOldFile) {
  write("a.mkv", "old");
  ok("framelane run test: --size 64x48 --loop -o a.mkv --overwrite & await test -e a.partial.mkv; kill -KILL $!");
  EXPECT_EQ(read("a.mkv"), "old");
}

TEST_F(Safety, AnInputIsNeverOverwritten) {
  make_clip("in.y4m");
  const std::string before = read("in.y4m");
  ok("ln in.y4m hard.y4m; ln -s in.y4m soft.y4m; ln -s . here; ln in.y4m 7.png");
  for (const char* arguments : {"in.y4m -o in.y4m", "in.y4m -o hard.y4m", "in.y4m -o soft.y4m", "soft.y4m -o in.y4m",
                                "in.y4m -o here/{name}.y4m", "in.y4m -o new/../in.y4m", "in.y4m -o %d.png",
                                "- -o in.y4m <in.y4m", "in.y4m -o - >>in.y4m"}) {
    EXPECT_TRUE(ends_with(shell(std::string("framelane run --overwrite ") + arguments), 2, {"is the input"}))
        << arguments;
    ASSERT_TRUE(same_bytes(read("in.y4m"), before)) << arguments;
  }
}

TEST_F(Safety, TwoOutputsCannotShareAFile) {
  ok("ln -s . here");
  for (const char* outputs : {"-o a.mp4 -o ./a.mp4", "-o a.mp4 -o here/a.mp4", "-o - -o raw:-", "-o %d.png -o 2.png",
                              "-o %d.png -o %03d.png", "-o a%d.png -o a1%d.png"}) {
    EXPECT_TRUE(ends_with(shell(scene + "--overwrite " + outputs), 2, {"the same file"})) << outputs;
  }
  EXPECT_THAT(files(), ElementsAre());
}

TEST_F(Safety, AFolderIsNotReplaced) {
  EXPECT_TRUE(ends_with(shell("mkdir a.mp4; " + scene + "-o a.mp4 --overwrite"), 2, {"is not a file"}));
}

TEST_F(Safety, ANamedPipeIsWrittenInPlace) {
  ok("mkfifo a.mp4; cat a.mp4 >copy.mp4 & " + scene + "-o a.mp4; wait; test -p a.mp4");
  EXPECT_EQ(frame_count("copy.mp4"), 3);
}

TEST_F(Safety, SeveralFramesDoNotGoToOneStill) {
  EXPECT_TRUE(ends_with(shell(scene + "-o a.png"), 2, {"holds one picture", "%05d"}));
  EXPECT_THAT(files(), ElementsAre());
}

TEST_F(Safety, CtrlCEndsAnEndlessRunWithWholeFiles) {
  write("a.mp4", "old");
  ok("framelane run test: --size 64x48 --loop -o a.mp4 -o a.y4m --overwrite & "
     "await test -s a.y4m; kill -INT $!; wait $!");
  EXPECT_EQ(frame_count("a.mp4"), frame_count("a.y4m"));
}

TEST_F(Safety, CtrlCWakesARunThatIsWaitingForInput) {
  ok("mkfifo in; exec 3<>in; printf 1234 >&3; framelane run in --format gray --size 2x1 -o a.raw & "
     "await grep -qs 1234 a.raw; kill -INT $!; wait $!");
}

TEST_F(Safety, AFileThatAStepHasReadMayGoBeforeTheRunEnds) {
  write("zone.pgm", "P5 2 1 255 \x01\x01");
  write("a.raw", "old");
  ok("{ printf 12; await grep -qs 12 a.partial.raw; rm zone.pgm; printf 34; } | "
     "framelane run - 'load zone.pgm | @zone; mask @zone' --format gray --size 2x1 -o a.raw --overwrite");
  EXPECT_EQ(read("a.raw"), "1234");
}

TEST_F(Safety, CtrlCBeforeAnInputsEndKeepsTheOldFile) {
  write("a.mp4", "old");
  EXPECT_TRUE(ends_with(shell("framelane run test: --size 64x48 --frames 1000000000 -o a.mp4 --overwrite & "
                              "await test -e a.partial.mp4; kill -INT $!; wait $!"),
                        1, {"stopped early", "a.partial.mp4"}));
  EXPECT_EQ(read("a.mp4"), "old");
  EXPECT_GT(frame_count("a.partial.mp4"), 0);
}

}  // namespace
}  // namespace framelane::test
