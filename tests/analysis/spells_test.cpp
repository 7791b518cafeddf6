#include <fmt/format.h>

#include "files/workspace.hpp"
#include "support/devices.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;

constexpr const char* job = "in.mkv 'gray | threshold 200 | blobs | @found' --when @found ";

class Spells : public OnEachDevice, public Workspace {
 protected:
  /// Twelve seconds at 10 frames a second, which grow brighter. A white box is in frames 31 to 33, 36 and 92.
  void make_input() const {
    std::string frames;
    for (int i = 0; i < 120; ++i) {
      const bool has_box = (i >= 31 && i <= 33) || i == 36 || i == 92;
      frames.append(std::size_t{64} * 16, static_cast<char>(has_box ? 255 : i))
          .append(std::size_t{64} * 32, static_cast<char>(i));
    }
    write("in.raw", frames);
    ok("ffmpeg -v error -f rawvideo -pix_fmt gray -s 64x48 -r 10 -i in.raw -f lavfi -i "
       "sine=r=8000:samples_per_frame=160 "
       "-t 12 -c:v ffv1 -c:a pcm_s16le in.mkv; rm in.raw");
  }

  void run(const std::string& arguments) const {
    ok(fmt::format("framelane run --device {} {}{}", name(device()), job, arguments));
  }

  /// Which frames of the input a clip has, going by their brightness.
  void expect_frames(const std::string& clip, int first, int end) const {
    const std::string frames = decoded(clip, "-xerror -pix_fmt gray");
    ASSERT_EQ(frames.size(), std::size_t{64} * 48 * (end - first)) << clip;
    for (int i = first; i < end; ++i) EXPECT_NEAR(frames[(i - first + 1) * 64 * 48 - 1], i, 2) << clip;
  }
};

TEST_P(Spells, EachHaveAClipWithTheTimeAroundThemAndItsSound) {
  make_input();
  run("--before 1s --after 1s -o @in=%03d.mkv -o all.jsonl");
  EXPECT_THAT(files(), ElementsAre("020.mkv", "080.mkv", "all.jsonl", "in.mkv"));
  expect_frames("020.mkv", 20, 50);
  expect_frames("080.mkv", 80, 105);
  EXPECT_TRUE(same_bytes(ok("ffmpeg -v error -i 080.mkv -f s16le -"),
                         ok("ffmpeg -v error -i in.mkv -f s16le -").substr(8 * 16'000, 40'000)));
  EXPECT_EQ(ok("wc -l <all.jsonl"), "120\n");
}

TEST_P(Spells, AreExactInMotionJpegAndStills) {
  make_input();
  run("-o @in=%03d.avi -o %03d.png");
  EXPECT_THAT(files(), ElementsAre("031.avi", "031.png", "032.png", "033.png", "036.avi", "036.png", "092.avi",
                                   "092.png", "in.mkv"));
  expect_frames("031.avi", 31, 34);
  expect_frames("092.avi", 92, 93);
}

FRAMELANE_ON_EACH_DEVICE(Spells);

using SpellMistakes = InWorkspace;

TEST_F(SpellMistakes, AreFoundBeforeAnyWork) {
  for (const auto& [arguments, phrase] : std::vector<std::pair<std::string, std::string>>{
           {std::string(job) + "-o a.mp4", "needs {time} or %06d"},
           {std::string(job) + "-o %d.y4m", "compressed video or stills"},
           {std::string(job) + "-o a.jsonl", "needs a video file"},
           {std::string(job) + "-o %d.mp4 --before 11m", "from 0s to 10m"},
           {"test: 'gray | @g' --when @g -o %d.mp4", "@g is a picture"},
           {"test: 'blobs | @found' --when @fuond -o %d.mp4", "did you mean '@found'"},
           {"test: --after 1s -o a.mp4", "--when"}}) {
    EXPECT_TRUE(ends_with(shell("framelane run " + arguments), 2, {phrase})) << arguments;
  }
}

}  // namespace
}  // namespace framelane::test
