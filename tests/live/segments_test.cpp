#include <fmt/format.h>

#include "live/background.hpp"
#include "support/corpus.hpp"
#include "support/devices.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;

class Segments : public OnEachDevice, public Workspace {
 protected:
  void run(const std::string& arguments) const {
    ok(fmt::format("framelane run --device {} {}", name(device()), arguments));
  }

  [[nodiscard]] static std::vector<std::string> files_in(const std::string& folder) {
    std::vector<std::string> names = files();
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(folder + "/"); });
    return names;
  }

  [[nodiscard]] std::string joined(const std::string& folder) const {
    std::string frames;
    for (const std::string& file : files_in(folder)) frames += decoded(file, "-xerror");
    return frames;
  }
};

TEST_P(Segments, HoldEveryFrameOnceAndEachPlaysAlone) {
  make_clip("in.y4m", 55);
  for (const auto& [step, extension] :
       {std::pair{"h264", "mp4"}, {"hevc", "mkv"}, {"h264", "h264"}, {"jpeg", "avi"}, {"''", "y4m"}}) {
    SCOPED_TRACE(extension);
    run(fmt::format("in.y4m {0} --segment 0.8s -o {1}/%03d.{1} -o - >whole.{1}", step, extension));
    const auto named = [&, kind = extension](const char* index) { return fmt::format("{0}/{1}.{0}", kind, index); };
    ASSERT_THAT(files_in(extension), ElementsAre(named("000"), named("020"), named("040")));
    EXPECT_EQ(frame_count(named("020")), 20);
    EXPECT_TRUE(same_bytes(joined(extension), decoded(fmt::format("whole.{}", extension))));
  }
  EXPECT_EQ(probe("mp4/020.mp4", "stream=start_time,duration"), "0.000000,0.800000");
}

TEST_P(Segments, ShareOutTheSound) {
  ok("ffmpeg -v error -y -f lavfi -i testsrc2=s=64x48:r=25 -f lavfi -i sine=f=437.3:r=8000:samples_per_frame=160 -t "
     "2.4 -c:a pcm_s16le in.mkv");
  run("in.mkv --segment 1s -o parts/{time}.mkv");
  ASSERT_THAT(files_in("parts"), testing::SizeIs(3));
  const auto sound_of = [&](const std::string& file) {
    return ok(fmt::format("ffmpeg -v error -i {} -f s16le -", file));
  };
  std::string sound;
  for (const std::string& file : files_in("parts")) {
    EXPECT_THAT(file, testing::MatchesRegex(R"(parts/20..-..-..T..-..-..\....Z\.mkv)"));
    EXPECT_EQ(ok("ffprobe -v error -show_entries stream=start_time -of csv=p=0 " + file), "0.000000\n0.000000\n");
    sound += sound_of(file);
  }
  EXPECT_TRUE(same_bytes(sound, sound_of("in.mkv")));
}

TEST_P(Segments, AndClipsHaveTheirOwnSoundFromAFileThatStoresItLate) {
  FRAMELANE_SKIP_WITHOUT_CORPUS();
  const std::string job = (corpus() / "video-intel/car-detection.mp4").string() +
                          " 'resize 192x | @small | background | open 2 | close 7 | blobs min_area=125 | @cars' ";
  run(job + "--segment 7s -o @small=parts/%03d.mkv");
  run(job + "--when @cars --before 1s --after 1s -o @small=clips/%03d.mkv");
  EXPECT_THAT(files_in("parts"), testing::SizeIs(5));
  EXPECT_THAT(files_in("clips"), testing::SizeIs(3));
  for (const std::string& file : files()) {
    const auto time_of = [&](const char* stream, const char* end) {
      return std::stod(
          ok(fmt::format("ffprobe -v error -select_streams {} -show_entries packet=pts_time -of default=nw=1:nk=1 {} | "
                         "sort -n | sed -n '{}p'",
                         stream, file, end)));
    };
    EXPECT_NEAR(time_of("a", "1"), time_of("v", "1"), 0.05) << file;
    EXPECT_NEAR(time_of("a", "$"), time_of("v", "$") + 0.06, 0.05) << file;
  }
}

TEST_P(Segments, OfACopyBeginAtTheStreamsOwnKeyFrames) {
  make_clip("-r 100 -g 12 -sc_threshold 0 -bf 2 in.mp4", 60);
  run("in.mp4 --live --segment 0.2s -o parts/%02d.mp4");
  EXPECT_THAT(files_in("parts"), ElementsAre("parts/00.mp4", "parts/24.mp4", "parts/48.mp4"));
  EXPECT_TRUE(same_bytes(joined("parts"), decoded("in.mp4")));
}

TEST_P(Segments, OfACopyThatCannotBeCutAreMissedAloud) {
  make_clip("-r 100 -x264-params open-gop=1:keyint=12:scenecut=0:bframes=3:b-adapt=0 in.mp4", 60);
  EXPECT_TRUE(ends_with(shell("framelane run in.mp4 --live --segment 0.1s -o parts/%02d.mp4"), 0,
                        {"cannot be cut", "h264 step"}));
  EXPECT_TRUE(same_bytes(joined("parts"), decoded("in.mp4")));
}

FRAMELANE_ON_EACH_DEVICE(Segments);

using SegmentNames = InWorkspace;

TEST_F(SegmentNames, MustDifferAndNeverReplaceAFileUnasked) {
  EXPECT_TRUE(ends_with(shell("framelane run test: --segment 10m -o a.mp4"), 2, {"needs {time} or %06d"}));
  EXPECT_TRUE(ends_with(shell("framelane run test: --segment 10 -o %d.mp4"), 2, {"such as 90s, 10m"}));
  EXPECT_TRUE(ends_with(shell("framelane run test: --segment 0s -o %d.mp4"), 2, {"at least 0.1s"}));
  EXPECT_TRUE(ends_with(shell("framelane run test: --segment 1s -o {time}.mp4 -o {time}.mp4"), 2, {"the same file"}));
  write("90.mp4", "old");
  EXPECT_TRUE(ends_with(shell("framelane run test: --segment 1s -o %d.mp4"), 2, {"90.mp4 exists"}));
  EXPECT_THAT(files(), ElementsAre("90.mp4"));
}

}  // namespace
}  // namespace framelane::test
