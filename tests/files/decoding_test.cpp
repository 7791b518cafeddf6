// Video through `run` on each device, against the ffmpeg command.

#include <fmt/format.h>

#include <map>

#include "files/clips.hpp"
#include "files/workspace.hpp"
#include "framelane/run.hpp"
#include "support/devices.hpp"
#include "support/usage.hpp"

namespace framelane::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::StartsWith;

class Decoding : public OnEachDevice, public Workspace {
 protected:
  static bool on_gpu() { return device().kind == Device::Kind::cuda; }
  static std::string best_decoder() { return on_gpu() ? "NVDEC" : "software"; }
  static std::string command(const std::string& arguments) {
    return fmt::format("framelane run --overwrite --device {} {}", name(device()), arguments);
  }

  void make(const std::string& script) const { ok(clip_tools + script); }

  /// Every frame that is selected, by its index. `report` then tells of this run.
  std::map<int, std::string> frames_of(const std::string& file, const Selection& selection = {},
                                       const std::string& pipeline = "") {
    std::filesystem::remove_all("out");
    report_ = run({.input = {file},
                   .pipeline = pipeline,
                   .outputs = {{"out/%d.raw"}},
                   .selection = selection,
                   .device = device()});
    std::map<int, std::string> frames;
    for (const auto& entry : std::filesystem::directory_iterator("out")) {
      frames[std::stoi(entry.path().stem())] = read(entry.path());
    }
    return frames;
  }

  testing::AssertionResult reads_as_ffmpeg(const std::string& file, const std::string& options = "") {
    std::string all;
    for (const auto& frame : frames_of(file)) all += frame.second;
    return same_bytes(all, decoded(file, "-autoscale 0 " + options)) << " in " << file;
  }

  [[nodiscard]] const Report& report() const { return report_; }

 private:
  Report report_;
};

TEST_P(Decoding, AwkwardStreamsGiveEveryFrame) {
  for (const Clip& clip : awkward_clips) {
    make("frames=240; " + clip.script);
    EXPECT_TRUE(reads_as_ffmpeg(clip.file));
    EXPECT_THAT(report().decoder, StartsWith(clip.file == "mpeg4.avi" ? "software" : best_decoder())) << clip;
    EXPECT_THAT(report().decoder, testing::Not(HasSubstr("and"))) << clip;
  }
}

TEST_P(Decoding, Gives1080Of1088CodedRows) {
  make("size=1920x1080 frames=3 avc bframes=1 a.mp4");
  EXPECT_TRUE(reads_as_ffmpeg("a.mp4"));
  EXPECT_EQ(name(report().input), "1920x1080 yuv420p");
  EXPECT_EQ(report().decoder, best_decoder());
}

TEST_P(Decoding, EachFileHasItsOwnCrop) {
  make("frames=5 size=208x160; avc bframes=1 whole.h264; hevc bframes=1 -pix_fmt yuv420p10le whole.hevc");
  struct Crop {
    std::string codec;
    int left, top, right, bottom;
  };
  for (const Crop& crop : {Crop{"h264", 10, 6, 0, 0}, Crop{"h264", 2, 0, 4, 8}, Crop{"hevc", 6, 2, 2, 4}}) {
    const std::string file = "cropped." + crop.codec;
    make(fmt::format(
        "remux -i whole.{0} -bsf:v {0}_metadata=crop_left={1}:crop_top={2}:crop_right={3}:crop_bottom={4} {5}",
        crop.codec, crop.left, crop.top, crop.right, crop.bottom, file));
    const Size size{208 - crop.left - crop.right, 160 - crop.top - crop.bottom};
    std::string all;
    for (const auto& frame : frames_of(file)) all += frame.second;
    EXPECT_TRUE(same_bytes(all, decoded("whole." + crop.codec, fmt::format("-vf crop={}:{}:{}:{}", size.width,
                                                                           size.height, crop.left, crop.top))));
    EXPECT_EQ(report().input.size, size);
    EXPECT_EQ(report().decoder, best_decoder());
  }
}

TEST_P(Decoding, WhatNvdecCannotTakeIsDecodedInSoftwareAndReported) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"avc ref=1 -pix_fmt yuv444p a.mp4", "yuv444p"},
      {"avc ref=1 -pix_fmt yuv422p a.mp4", "yuv422p"},
      {"avc ref=1 -pix_fmt yuv420p10le a.mp4", "yuv420p10le"},
      {"avc ref=1 -pix_fmt gray a.mp4", "gray"},
      {"avc qp=0 a.mp4", "profile"},
      {"size=5120x1440 avc ref=1 -preset ultrafast a.mp4", "5120x1440"},
      {"size=16x16 avc ref=1 a.mp4", "16x16"},
      {"clip -c:v mpeg2video a.mp4", "mpeg2video"},
      {"avc ref=1 b.mp4; remux -i b.mp4 -metadata:s:v rotate=90 a.mp4", "rotated"}};
  for (const auto& [script, reason] : cases) {
    make("frames=2; " + script);
    EXPECT_TRUE(reads_as_ffmpeg("a.mp4")) << script;
    EXPECT_EQ(report().decoder, "software") << script;
    EXPECT_THAT(report().notes, Contains(AllOf(HasSubstr("in software"), HasSubstr(reason))).Times(on_gpu() ? 1 : 0));
  }
  EXPECT_TRUE(ends_with(shell(command("a.mp4 -o null")), 0, {"decoded by software"}));
}

TEST_P(Decoding, AStreamMayLeaveNvdecAndComeBack) {
  for (const std::string other : {"size=16x16 avc ref=1", "avc ref=1 -pix_fmt gray", "avc ref=1 -pix_fmt yuv444p"}) {
    // The start is longer than what FFmpeg probes.
    make("frames=150 avc ref=1 a.h264; frames=10 " + other + " b.h264; cat a.h264 b.h264 a.h264 >c.h264");
    std::string all;
    for (const auto& frame : frames_of("c.h264")) all += frame.second;
    EXPECT_TRUE(same_bytes(all, decoded("a.h264") + decoded("b.h264") + decoded("a.h264"))) << other;
    EXPECT_THAT(report().decoder, testing::EndsWith(on_gpu() ? "and software" : "software")) << other;
  }
}

TEST_P(Decoding, AFrameMaySayThatItIsTurned) {
  make("frames=1; avc ref=1 -bsf:v h264_metadata=display_orientation=insert:flip=horizontal a.h264; avc ref=1 b.h264");
  EXPECT_TRUE(same_bytes(frames_of("a.h264").at(0), decoded("b.h264", "-vf hflip")));
}

TEST_P(Decoding, TheDecoderChangesNoResult) {
  make(
      "frames=4; avc ref=1 -color_range pc -colorspace bt709 a.mp4; hevc ref=1 -pix_fmt yuv420p10le b.mp4; "
      "hevc ref=1 -pix_fmt yuv420p10le -color_trc arib-std-b67 -colorspace bt2020nc c.mp4");
  for (const char* file : {"a.mp4", "b.mp4", "c.mp4"}) {
    for (const char* pipeline : {"resize 100x62", "convert rgb24", "convert nv12"}) {
      Job job{.input = {file}, .pipeline = pipeline, .outputs = {{"a.raw"}}, .device = device(), .overwrite = true};
      const FrameType type = run(job).outputs.front().type;
      job.outputs = {{"b.raw"}};
      job.device = Device::cpu();
      job.threads = 1;
      EXPECT_EQ(type, run(job).outputs.front().type);
      EXPECT_TRUE(same_bytes(read("a.raw"), read("b.raw"))) << file << " " << pipeline;
    }
  }
}

TEST_P(Decoding, StateRestartsWhereTheSizeChanges) {
  make("frames=5; avc ref=1 a.h264; size=208x160 avc ref=1 b.h264; cat a.h264 b.h264 >c.h264");
  const std::map<int, std::string> frames = frames_of("c.h264", {}, "gray | diff");
  ASSERT_EQ(frames.size(), 10);
  for (const auto& [index, pixels] : frames) {
    EXPECT_EQ(pixels.size(), index < 5 ? 176 * 144 : 208 * 160);
    EXPECT_EQ(pixels.find_first_not_of('\0') == std::string::npos, index % 5 == 0) << index;
  }
  ok(command("c.h264 -o a.mp4"));
  EXPECT_EQ(probe("a.mp4", "stream=width,height,nb_read_frames"), "176,144,10");
}

TEST_P(Decoding, StartAndEveryKeepTrueIndices) {
  make("frames=700 avc open-gop=1:bframes=3:keyint=12 a.ts; remux -i a.ts a.h264");
  const std::string whole = decoded("a.ts");
  const std::size_t bytes = whole.size() / 700;
  const std::vector<std::pair<Selection, std::vector<int>>> cases{
      {{.start = 659, .frames = 2}, {659, 660}},
      {{.start = Seconds(26.41), .every = 19}, {661, 680, 699}},
      {{.start = 3, .every = 301}, {3, 304, 605}},
      {{.start = 650, .frames = 3, .every = 600, .loop = true}, {650, 1250, 1850}}};
  for (const char* file : {"a.ts", "a.h264"}) {
    for (const auto& [selection, indices] : cases) {
      std::map<int, std::string> expected;
      for (const int index : indices) expected[index] = whole.substr(index % 700 * bytes, bytes);
      EXPECT_TRUE(frames_of(file, selection) == expected) << file << " from " << indices.front();
    }
  }
  EXPECT_TRUE(same_bytes(ok("cat a.ts | " + command("- --start 690 -o raw:-")), whole.substr(690 * bytes)));
  EXPECT_TRUE(ends_with(shell(command("a.ts --start 700")), 1, {"past the end", "699"}));
}

TEST_P(Decoding, EndsWhileAPipeIsStillOpen) {
  make("frames=200 avc bframes=0 a.mkv");
  ok("mkfifo in; exec 3<>in; cat a.mkv >&3 & " + command("in --frames 150 -o a.raw") + "; kill $! || true");
  EXPECT_TRUE(same_bytes(read("a.raw"), decoded("a.mkv", "-frames:v 150")));
}

TEST_P(Decoding, KeepsWhatIsReadableOfADamagedFile) {
  make("frames=200; avc bframes=3 -movflags faststart a.mp4; hevc open-gop=0 a.mkv");
  for (const std::string file : {"a.mp4", "a.mkv"}) {
    const std::string good = read(file);
    const std::string whole = decoded(file);
    const std::size_t quarter = whole.size() / 4;

    write("short_" + file, good.substr(0, good.size() * 2 / 3));
    EXPECT_TRUE(ends_with(shell(command("-o raw:- >a.raw short_" + file)), 1, {file, "cut short"}));
    EXPECT_TRUE(same_bytes(read("a.raw").substr(0, 2 * quarter), whole.substr(0, 2 * quarter))) << file;

    for (const std::size_t blank : {40, 4096}) {
      write("holed_" + file, std::string(good).replace(good.size() / 2, blank, blank, '\0'));
      EXPECT_TRUE(ends_with(shell(command("-o raw:- >a.raw holed_" + file)), 1, {file, "damaged"})) << blank;
      const std::string kept = read("a.raw");
      ASSERT_GT(kept.size(), 3 * quarter);
      EXPECT_TRUE(same_bytes(kept.substr(0, quarter), whole.substr(0, quarter))) << file;
      EXPECT_TRUE(same_bytes(kept.substr(kept.size() - quarter), whole.substr(3 * quarter))) << file;
    }
  }
}

TEST_P(Decoding, RefusesAStreamThatGrowsPastTheLimits) {
  make(
      "size=1024x1024 frames=8 clip -f image2pipe -c:v pgm a.pgm; { cat a.pgm; printf 'P5\\n40000 1\\n255\\n'; head -c "
      "40000 "
      "/dev/zero; } >a.video");
  EXPECT_TRUE(ends_with(shell(command("a.video --threads 1 -o raw:- >a.raw")), 1, {"32768 pixels a side"}));
  EXPECT_EQ(read("a.raw").size(), 8 * 1024 * 1024);
}

TEST_P(Decoding, AThousandOpeningsLeaveNothingBehind) {
  make("size=64x64 frames=2; avc bframes=0 a.mp4; avc bframes=0 -pix_fmt yuv444p b.mp4");
  // Each lap of a loop opens the file and its decoder. NVDEC is slow to start, so most laps are of a file without it.
  const auto open = [](int runs) {
    for (int i = 0; i < runs; ++i) {
      Job job{.input = {"a.mp4"}, .selection = {.frames = 2 * 10, .loop = true}, .device = device(), .threads = 2};
      ASSERT_EQ(run(job).decoder, best_decoder());
      job.input.path = "b.mp4";
      job.selection.frames = 2 * 90;
      ASSERT_EQ(run(job).decoder, "software");
    }
  };
  open(2);
  const Usage before = Usage::now(device());
  open(10);
  EXPECT_TRUE(is_flat(before, Usage::now(device())));
}

FRAMELANE_ON_EACH_DEVICE(Decoding);

}  // namespace
}  // namespace framelane::test
