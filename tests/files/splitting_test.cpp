// Cutting and skipping, over software decoders so that it runs without a GPU.

#include <fmt/format.h>

#include <map>
#include <random>

#include "files/clips.hpp"
#include "files/workspace.hpp"
#include "io/sources/video/video_reader.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

namespace framelane::test {
namespace {

struct Read {
  std::map<std::int64_t, std::string> pixels;
  std::map<std::int64_t, std::int64_t> times;
  std::string damage;

  [[nodiscard]] std::string all_pixels() const {
    std::string all;
    for (const auto& frame : pixels) all += frame.second;
    return all;
  }
};

std::string packed(const AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  std::string bytes(av_image_get_buffer_size(format, frame.width, frame.height, 1), '\0');
  av_image_copy_to_buffer(reinterpret_cast<std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), frame.data,
                          frame.linesize, format, frame.width, frame.height, 1);
  return bytes;
}

struct Way {
  int threads = 1;
  std::optional<io::Split> split{};
};

/// The second and third have room for every frame, and for none. The last is what a machine with many cores does.
const std::vector<Way> ways{{.threads = 3},
                            {.split = io::Split{.decoders = 3, .waiting_bytes = 1 << 30, .shortest_run = 1}},
                            {.split = io::Split{.decoders = 2, .waiting_bytes = 0, .shortest_run = 15}},
                            {.threads = 16}};

Read read_video(const std::string& file, const Way& way = {}, std::int64_t index = 0, std::int64_t time = 0) {
  io::Context context(way.threads);
  io::VideoReader reader({.path = file}, context);
  if (way.split) reader.split(*way.split);
  Read read;
  while (const std::optional<io::VideoReader::Tagged> next = reader.next()) {
    read.pixels[next->tags.index] = packed(*next->decoded.frame);
    read.times[next->tags.index] = next->tags.time;
    reader.skip_to(index, time);
  }
  read.damage = reader.damage();
  return read;
}

class Splitting : public testing::TestWithParam<Clip>, public Workspace {};

TEST_P(Splitting, AndSkippingChangeNoFrame) {
  const Clip& clip = GetParam();
  ok(clip_tools + clip.script);
  const Read plain = read_video(clip.file);
  ASSERT_TRUE(same_bytes(plain.all_pixels(), decoded(clip.file, "-autoscale 0")));
  EXPECT_EQ(plain.damage, "");

  for (const Way& way : ways) {
    SCOPED_TRACE(way.split ? fmt::format("{} decoders", way.split->decoders) : fmt::format("{} threads", way.threads));
    const Read whole = read_video(clip.file, way);
    EXPECT_TRUE(same_bytes(whole.all_pixels(), plain.all_pixels()));
    EXPECT_EQ(whole.times, plain.times);
    EXPECT_EQ(whole.damage, "");

    // Thirteen in a row have key frames, leading pictures and trailing ones among them.
    const std::int64_t last = plain.times.rbegin()->first;
    for (std::int64_t start = last - 12; start <= last; ++start) {
      const Read late =
          start % 2 == 0 ? read_video(clip.file, way, start) : read_video(clip.file, way, 0, plain.times.at(start));
      for (std::int64_t index = start; index <= last; ++index) ASSERT_TRUE(late.pixels.contains(index)) << start;
      for (const auto& frame : late.pixels) {
        ASSERT_TRUE(same_bytes(frame.second, plain.pixels.at(frame.first))) << frame.first << " from " << start;
        ASSERT_EQ(late.times.at(frame.first), plain.times.at(frame.first)) << frame.first << " from " << start;
      }
      EXPECT_EQ(late.damage, "");
      // How far a dealer gets before it hears of the start is a matter of timing.
      if (!way.split && way.threads < 16) {
        EXPECT_EQ(late.pixels.size() < plain.pixels.size() * 2 / 3, clip.has_entries) << start;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Splitting, testing::ValuesIn(awkward_clips), name_of);
INSTANTIATE_TEST_SUITE_P(Intra, Splitting,
                         testing::Values(Clip{"mjpeg.avi", "clip -c:v mjpeg mjpeg.avi"}, Clip{"a.y4m", "clip a.y4m"}),
                         name_of);

using SplittingDamage = InWorkspace;

TEST_F(SplittingDamage, NeverHangsAndSparesTheLastGroup) {
  ok(clip_tools + "avc bframes=3 a.h264; hevc open-gop=0:repeat-headers=1 a.hevc");
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same damage on every run
  for (const std::string file : {"a.h264", "a.hevc"}) {
    const std::string good = read(file);
    const Read plain = read_video(file);
    for (int trial = 0; trial < 12; ++trial) {
      std::string bytes = good;
      const std::size_t place = good.size() / 4 + random() % (good.size() / 4);
      for (std::size_t i = 0; i < 100U << (trial % 6); ++i) bytes[place + i] = static_cast<char>(random());
      write("bad_" + file, bytes);
      const Read damaged = read_video("bad_" + file, ways[1]);
      ASSERT_GT(damaged.pixels.size(), 80) << file << trial;
      EXPECT_TRUE(same_bytes(damaged.pixels.at(5), plain.pixels.at(5))) << file << trial;
      EXPECT_TRUE(same_bytes(damaged.pixels.rbegin()->second, plain.pixels.rbegin()->second)) << file << trial;
    }
  }
}

TEST_F(SplittingDamage, IsNotReportedBeforeItIsReached) {
  ok(clip_tools + "avc bframes=0 a.mkv; truncate -s -3000 a.mkv");
  io::Context context(1);
  io::VideoReader reader({.path = "a.mkv"}, context);
  reader.split({.decoders = 12, .waiting_bytes = 1 << 30, .shortest_run = 1});
  for (int frame = 0; frame < 50; ++frame) ASSERT_TRUE(reader.next());
  EXPECT_EQ(reader.damage(), "");
  while (reader.next()) continue;
  EXPECT_NE(reader.damage(), "");
}

}  // namespace
}  // namespace framelane::test
