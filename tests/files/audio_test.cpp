#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <sstream>

#include "files/workspace.hpp"
#include "support/devices.hpp"

namespace framelane::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr int sample_rate = 48000;
/// Matroska rounds times to milliseconds, and a lossy codec blurs the start of a beep.
constexpr double slack = 0.004;

/// Three seconds at 25 frames a second, with a white frame and a beep at 0.4, 1.4 and 2.4.
class Clapper : public Workspace {
 protected:
  void make_clapper(const std::string& output, const std::string& video_options = "",
                    const std::string& audio_options = "") const {
    std::string frames;
    for (int i = 0; i < 75; ++i) frames.append(32 * 32, i % 25 == 10 ? '\xff' : '\0');
    std::vector<std::int16_t> samples(3 * sample_rate);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (i * 25 / sample_rate % 25 == 10)
        samples[i] = static_cast<std::int16_t>(20000 * std::sin(0.13 * static_cast<double>(i)));
    }
    write("frames", frames);
    write("samples", {reinterpret_cast<const char*>(samples.data()), samples.size() * 2});
    ok(
        fmt::format("ffmpeg -v error -y {} -f rawvideo -pix_fmt gray -s 32x32 -i frames {} -f s16le -ar {} -i samples "
                    "-c:v libx264 -pix_fmt yuv420p -g 20 -fps_mode passthrough {}",
                    video_options, audio_options, sample_rate, output));
  }

  [[nodiscard]] std::vector<double> flashes(const std::string& file) const {
    const std::string frames = decoded(file, "-pix_fmt gray");
    std::istringstream times(probe(file, "frame=pts_time"));
    std::vector<double> found;
    std::size_t at = 0;
    for (std::string time; std::getline(times, time, ','); at += 32 * 32) {
      if (static_cast<unsigned char>(frames.at(at)) > 128) found.push_back(std::stod(time));
    }
    return found;
  }

  /// Played by its timestamps, or else back to back.
  [[nodiscard]] std::vector<std::int16_t> samples_of(const std::string& file, bool by_timestamps = true) const {
    const std::string bytes = ok(fmt::format(
        "ffmpeg -v error -copyts -i {} -ac 1 -af aresample={}:async=1:first_pts=0:min_hard_comp={} -f s16le -", file,
        sample_rate, by_timestamps ? 0.002 : 1000));
    std::vector<std::int16_t> samples(bytes.size() / 2);
    std::memcpy(samples.data(), bytes.data(), samples.size() * 2);
    return samples;
  }

  [[nodiscard]] std::vector<double> beeps(const std::string& file, bool by_timestamps = true) const {
    const std::vector<std::int16_t> samples = samples_of(file, by_timestamps);
    std::vector<double> found;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double time = static_cast<double>(i) / sample_rate;
      if (samples[i] > 8000 && (found.empty() || time > found.back() + 0.2)) found.push_back(time);
    }
    return found;
  }

  [[nodiscard]] double seconds_of_sound(const std::string& file) const {
    return static_cast<double>(samples_of(file).size()) / sample_rate;
  }

  void expect_in_step(const std::string& file, std::size_t claps) const {
    const std::vector<double> seen = flashes(file);
    EXPECT_EQ(seen.size(), claps) << file;
    EXPECT_THAT(beeps(file), Pointwise(DoubleNear(slack), seen)) << file;
  }

  [[nodiscard]] std::string audio(const std::string& file, const std::string& entries) const {
    return ok(
        fmt::format("ffprobe -v error -select_streams a -show_entries {} -of default=nw=1:nk=1 {}", entries, file));
  }
};

class AudioOn : public OnEachDevice, public Clapper {};
FRAMELANE_ON_EACH_DEVICE(AudioOn);

TEST_P(AudioOn, IsCopiedWholeAndInStep) {
  make_clapper("-metadata:s:a language=fra in.mp4");
  ok("framelane run in.mp4 gray -o a.mp4 -o a.mov -o a.mkv --device " + name(device()));
  const auto packets = [&](const char* file) {
    return ok(fmt::format("ffmpeg -v error -i {} -map a -c copy -f data -", file));
  };
  for (const char* file : {"a.mp4", "a.mov", "a.mkv"}) {
    expect_in_step(file, 3);
    EXPECT_TRUE(same_bytes(packets(file), packets("in.mp4"))) << file;
  }
  EXPECT_EQ(audio("a.mkv", "stream_tags=language"), "fra\n");
}

TEST_P(AudioOn, FollowsASelectionAndEndsWithIt) {
  make_clapper("in.mp4");
  ok("framelane run in.mp4 --start 29 --every 3 --frames 5 -o a.mp4 -o a.mkv --device " + name(device()));
  expect_in_step("a.mp4", 1);
  expect_in_step("a.mkv", 1);
  EXPECT_NEAR(seconds_of_sound("a.mp4"), 0.6, 0.03);
}

class Audio : public testing::Test, public Clapper {};

TEST_F(Audio, KeepsInStepInEveryContainerWhateverIsSelected) {
  for (const std::string input : {"in.mkv", "in.ts", "in.mov"}) {
    make_clapper((input == "in.mov" ? "-c:a pcm_s16le " : "-c:a aac ") + input);
    ok(fmt::format("framelane run {0} -o {0}.mp4; framelane run {0} --start 1.2s -o {0}.late.mkv", input));
    expect_in_step(input + ".mp4", 3);
    expect_in_step(input + ".late.mkv", 2);
  }
}

TEST_F(Audio, KeepsInStepInAviWhichHasNoTimestamps) {
  make_clapper("in.mp4");
  make_clapper("-c:a ac3 late.mkv", "", "-itsoffset 0.6");
  make_clapper("-c:a pcm_s16le short.mov", "", "-t 1");
  ok("framelane run in.mp4 -o whole.avi; framelane run in.mp4 --start 1.2s --every 5 -o some.avi;"
     "framelane run late.mkv -o late.avi; framelane run short.mov --loop --frames 150 -o looped.avi");
  expect_in_step("whole.avi", 3);
  EXPECT_THAT(flashes("whole.avi"), Pointwise(DoubleNear(slack), std::vector{0.4, 1.4, 2.4}));
  expect_in_step("some.avi", 2);
  EXPECT_THAT(beeps("late.avi"), Pointwise(DoubleNear(slack), std::vector{1.0, 2.0, 3.0}));
  EXPECT_THAT(beeps("looped.avi"), Pointwise(DoubleNear(slack), std::vector{0.4, 3.4}));
}

TEST_F(Audio, IsReadOnWhereTheFileStoresItLate) {
  make_clapper("-frag_duration 1000000 in.mp4");  // A second of pictures, then its sound.
  ok("framelane run in.mp4 --frames 13 --threads 1 -o a.mp4");
  EXPECT_EQ(beeps("a.mp4").size(), 1);
  EXPECT_NEAR(seconds_of_sound("a.mp4") - flashes("a.mp4").at(0), 3 * 0.04, 0.03);
}

TEST_F(Audio, KeepsItsDistanceFromALateFirstPictureOrSound) {
  make_clapper("-c:a pcm_s16le -output_ts_offset 100 video.mkv", "-itsoffset 0.6");
  make_clapper("-c:a pcm_s16le -output_ts_offset 100 sound.mkv", "", "-itsoffset 0.6");
  ok("framelane run video.mkv -o a.mp4; framelane run sound.mkv -o b.mp4");
  const std::vector early{0.4, 1.4, 2.4};
  const std::vector late{1.0, 2.0, 3.0};
  EXPECT_THAT(beeps("a.mp4"), Pointwise(DoubleNear(slack), early));
  EXPECT_THAT(flashes("a.mp4"), Pointwise(DoubleNear(slack), late));
  EXPECT_THAT(beeps("b.mp4"), Pointwise(DoubleNear(slack), late));
  EXPECT_THAT(flashes("b.mp4"), Pointwise(DoubleNear(slack), early));
}

TEST_F(Audio, DoesNotDriftOverTheLapsOfALoop) {
  make_clapper("-t 0.6 in.mp4");
  ok("framelane run in.mp4 --loop --frames 600 -o a.mp4");
  expect_in_step("a.mp4", 40);
  constexpr double half_a_packet = 512.0 / sample_rate;
  EXPECT_THAT(beeps("a.mp4", false), Pointwise(DoubleNear(half_a_packet + slack), flashes("a.mp4")));
}

TEST_F(Audio, WaitsForTheNextLapWhereItIsShorterThanThePictures) {
  for (const char* codec : {"pcm_s16le", "pcm_mulaw"}) {
    make_clapper(fmt::format("-c:a {} in.mov", codec), "-t 1", "-t 0.5");
    ok("framelane run in.mov --loop --frames 75 -o a.mov -o a.mkv --overwrite");
    const std::vector claps{0.4, 1.4, 2.4};
    // QuickTime's silence comes in hundredths of a second.
    EXPECT_THAT(beeps("a.mov"), Pointwise(DoubleNear(0.011), claps)) << codec;
    expect_in_step("a.mkv", 3);
  }
}

TEST_F(Audio, FollowsThePicturesWhereTimeStartsAgain) {
  make_clapper("-c:a mp2 -mpegts_flags initial_discontinuity part.ts");
  ok("cat part.ts part.ts part.ts | framelane run - -o a.mkv");
  const double offset = beeps("part.ts").at(0) - flashes("part.ts").at(0);
  std::vector<double> expected = flashes("a.mkv");
  for (double& time : expected) time += offset;
  EXPECT_EQ(expected.size(), 9);
  EXPECT_THAT(beeps("a.mkv"), Pointwise(DoubleNear(slack), expected));
}

TEST_F(Audio, BecomesAacOnlyWhereItMust) {
  make_clapper("-map 0 -map 1 -map 1 -c:a:0 pcm_mulaw -ar:a:0 20000 -ac:a:0 2 -c:a:1 ac3 in.mov");
  EXPECT_TRUE(ends_with(shell("framelane run in.mov -o a.mp4 -o a.mov"), 0, {"a.mp4 cannot hold pcm_mulaw audio"}));
  EXPECT_EQ(audio("a.mp4", "stream=codec_name,channels"), "aac\n2\nac3\n1\n");
  EXPECT_EQ(audio("a.mov", "stream=codec_name"), "pcm_mulaw\nac3\n");
  expect_in_step("a.mp4", 3);
}

TEST_F(Audio, ADamagedPacketCostsOnlyItself) {
  make_clapper("-c:a aac in.ts");
  // Gives one packet's header a sample rate that does not exist.
  std::string stream = read("in.ts");
  const std::size_t header = stream.find("\xff\xf1\x4c\x40", stream.size() / 2);
  ASSERT_NE(header, std::string::npos);
  stream[header + 2] = '\x7c';
  write("in.ts", stream);
  EXPECT_THAT(shell("framelane run in.ts -o a.mp4 -o a.mkv").err, testing::HasSubstr("damaged"));
  for (const char* file : {"a.mp4", "a.mkv"}) {
    EXPECT_EQ(frame_count(file), 75) << file;
    EXPECT_EQ(beeps(file).size(), 3) << file;
  }
}

TEST_F(Audio, GoesThroughPipes) {
  make_clapper("in.ts");
  ok("mkfifo a.mp4 a.mkv; cat a.mp4 >b.mp4 & cat a.mkv >b.mkv & cat in.ts | framelane run - -o a.mp4 -o a.mkv; wait");
  expect_in_step("b.mp4", 3);
  expect_in_step("b.mkv", 3);
}

TEST_F(Audio, ANoteSaysWhereItIsLost) {
  make_clapper("in.mp4");
  EXPECT_TRUE(ends_with(shell("framelane run in.mp4 -o a.h264 -o a.y4m"), 0,
                        {"not carried over to a.h264, which cannot hold any", "not carried over to a.y4m"}));
  EXPECT_TRUE(ends_with(shell("framelane run in.mp4 --fps 30000/1001 -o a.mp4"), 0, {"--fps replaces the timing"}));
  EXPECT_EQ(audio("a.mp4", "stream=codec_name"), "");
  EXPECT_EQ(probe("a.mp4", "stream=avg_frame_rate"), "30000/1001");
}

}  // namespace
}  // namespace framelane::test
