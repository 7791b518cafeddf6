#include <fmt/format.h>

#include "files/workspace.hpp"
#include "support/devices.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class VideoOutput : public OnEachDevice, public Workspace {
 protected:
  [[nodiscard]] std::string command(const std::string& arguments) const {
    return fmt::format("framelane run --device {} {}", name(device()), arguments);
  }
};
FRAMELANE_ON_EACH_DEVICE(VideoOutput);

const std::string colour = "stream=pix_fmt,color_range,color_space,color_transfer,color_primaries,chroma_location";

TEST_P(VideoOutput, KeepsThePictureAndItsTags) {
  make_clip(
      "-colorspace bt709 -color_primaries bt470bg -color_trc iec61966-2-1 -color_range tv "
      "-chroma_sample_location center -aspect 16:9 -qp 0 in.mp4",
      10, "320x240");
  ok(command(
      "in.mp4 'hevc | @hevc; @in' -o a.mp4 -o a.mkv -o a.MOV -o a.h264 -o a.hevc -o @hevc=b.mp4 -o @hevc=b.mkv"));
  const std::string expected = decoded("in.mp4");
  for (const char* file : {"a.mp4", "a.mkv", "a.MOV", "a.h264", "a.hevc", "b.mp4", "b.mkv"}) {
    EXPECT_EQ(probe(file, colour + ",sample_aspect_ratio,r_frame_rate"),
              "4:3,yuv420p,tv,bt709,iec61966-2-1,bt470bg,center,25/1")
        << file;
    EXPECT_GT(psnr(decoded(file), expected), 36) << file;
  }
  EXPECT_EQ(probe("a.mp4", "stream=codec_tag_string,duration"), "avc1,0.400000");
  EXPECT_EQ(probe("b.mp4", "stream=codec_tag_string,duration"), "hvc1,0.400000");
}

TEST_P(VideoOutput, TagsWhatTheSourceLeftOpen) {
  ok(
      command("test: '@in | convert yuv420p matrix=709 range=full | @full; @in' --size 64x48 --frames 2 -o a.mp4 -o "
              "@full=b.mp4"));
  EXPECT_EQ(probe("a.mp4", colour), "yuv420p,tv,smpte170m,bt709,bt709,center");
  EXPECT_EQ(probe("b.mp4", colour), "yuvj420p,pc,bt709,bt709,bt709,center");
}

TEST_P(VideoOutput, HdrStaysInHevcAndIsTaggedAsSdrInH264) {
  make_clip(
      "-pix_fmt yuv420p10le -c:v ffv1 -colorspace bt2020nc -color_primaries bt2020 -color_trc arib-std-b67 in.mkv", 2);
  ok(command("in.mkv 'hevc | @hevc; @in' -o @hevc=hdr.mov -o sdr.mov"));
  EXPECT_EQ(probe("hdr.mov", colour), "yuv420p10le,tv,bt2020nc,arib-std-b67,bt2020,left");
  EXPECT_THAT(probe("sdr.mov", colour), testing::MatchesRegex("yuv420p,tv,(bt709|smpte170m),bt709,bt709,.*"));
}

TEST_P(VideoOutput, KeepsTheDisplayedShapeThroughResize) {
  make_clip("-aspect 16:9 in.mp4", 2, "64x48");
  ok(
      command("in.mp4 'resize 96x96 | @square | crop 48x96 | @half; @in | resize 128x72 | @wide; @in | resize 50x' "
              "-o @square=square.mp4 -o @square=square.y4m -o @half=half.mkv -o @wide=wide.mp4 -o kept.mp4 "
              "-o @square=%d.png -o @square=%d.jpg"));
  const std::string shape = "stream=sample_aspect_ratio,display_aspect_ratio";
  for (const char* file : {"square.mp4", "square.y4m", "0.png", "0.jpg"})
    EXPECT_EQ(probe(file, shape), "16:9,16:9") << file;
  EXPECT_EQ(probe("half.mkv", shape), "16:9,8:9");
  EXPECT_EQ(probe("wide.mp4", shape), "1:1,16:9");
  EXPECT_EQ(probe("kept.mp4", "stream=sample_aspect_ratio"), "4:3");
}

TEST_P(VideoOutput, RepeatsTheLastColumnAndRowOfAnOddSize) {
  EXPECT_TRUE(ends_with(shell(command("test: 'h264 encoder=x264 quality=1' --format yuv420p --size 459x239 --frames 1 "
                                      "-o a.mp4 -o a.hevc -o a.y4m")),
                        0, {"a.mp4 needs an even size", "a.hevc needs an even size", "459x239"}));
  EXPECT_EQ(probe("a.mp4", "stream=width,height"), "460,240");
  EXPECT_EQ(probe("a.hevc", "stream=width,height"), "460,240");
  EXPECT_EQ(probe("a.y4m", "stream=width,height"), "459,239");
  const std::string odd = decoded("a.y4m");
  std::string repeated;
  for (int y = 0; y < 240; ++y) {
    repeated += odd.substr(std::min(y, 238) * 459, 459);
    repeated += repeated.back();
  }
  // A black column and row would give about 30 dB.
  EXPECT_GT(psnr(decoded("a.mp4").substr(0, repeated.size()), repeated), 50);
}

TEST_P(VideoOutput, KeepsAVariableFrameRate) {
  make_clip("-vf setpts=N*N -fps_mode passthrough in.mkv", 5);
  ok(command("in.mkv 'hevc | @hevc; @in' -o a.mp4 -o a.mkv -o a.h264 -o @hevc=b.mp4 -o @hevc=b.mkv"));
  ok(command("in.mkv --live -o live.mp4"));
  for (const char* file : {"a.mp4", "a.mkv", "b.mp4", "b.mkv", "live.mp4"}) {
    EXPECT_EQ(probe(file, "frame=pts_time"), "0.000000,0.040000,0.160000,0.360000,0.640000") << file;
  }
  ok(command("in.mkv --start 1 --every 2 -o some.mp4"));
  EXPECT_EQ(probe("some.mp4", "frame=pts_time"), "0.000000,0.320000");
}

TEST_P(VideoOutput, TimeRisesWhereTheSourceHasNoneOrStartsAgain) {
  make_clip("in.h264", 4);
  make_clip("part.ts", 4);
  ok("ffmpeg -v error -i part.ts -c copy -mpegts_flags initial_discontinuity again.ts; cat again.ts again.ts >in.ts");
  ok(command("in.h264 --loop --frames 8 -o a.mp4; ") + command("in.ts -o b.mp4"));
  for (const char* file : {"a.mp4", "b.mp4"}) {
    EXPECT_EQ(probe(file, "frame=pts_time"), "0.000000,0.040000,0.080000,0.120000,0.160000,0.200000,0.240000,0.280000");
  }
}

TEST_P(VideoOutput, KeepsItsFirstSizeWhileStillsHaveTheirOwn) {
  make_clip("small.h264", 2);
  make_clip("large.h264", 2, "128x96");
  EXPECT_TRUE(ends_with(shell("cat small.h264 large.h264 | " + command("- -o a.mp4 -o a.y4m -o %d.png")), 0,
                        {"a.mp4 keeps the first one's 64x48"}));
  EXPECT_EQ(probe("a.mp4", "frame=width"), "64,64,64,64");
  EXPECT_GT(psnr(decoded("a.y4m"), decoded("small.h264") + decoded("large.h264", "-s 64x48 -sws_flags area")), 40);
  EXPECT_EQ(probe("1.png", "stream=width"), "64");
  EXPECT_EQ(probe("2.png", "stream=width"), "128");
}

TEST_P(VideoOutput, ALiveRecordingOutlivesAKill) {
  // Y4M is written frame by frame, so it counts the frames that there were.
  ok("ffmpeg -v error -f lavfi -i testsrc2=s=64x48:r=25 -f lavfi -i sine -t 1 in.mp4");
  ok(command("in.mp4 'hevc | @hevc; @in' --loop --live -o a.mp4 -o a.mkv -o @hevc=a.mov -o a.y4m") +
     " & long() { [[ -e a.y4m ]] && (($(stat -c %s a.y4m) > 45 * 64 * 48 * 3 / 2)); }; await long; kill -KILL $!; ! "
     "wait $!");
  const int frames = frame_count("a.y4m");
  for (const char* file : {"a.mp4", "a.mkv", "a.mov"}) {
    EXPECT_GE(frame_count(file), frames - 25) << file;
    EXPECT_GE(ok(fmt::format("ffmpeg -v fatal -i {} -ar 25 -f s16le -", file)).size() / 2, 10) << file;
  }
}

using EncoderSteps = InWorkspace;

const std::string scene = "framelane run test: --size 128x96 --frames 30 --device cpu ";

TEST_F(EncoderSteps, CtrlCCompletesALiveRecordingOfTheEndlessScene) {
  EXPECT_TRUE(
      ends_with(shell("framelane run test: --size 64x48 --fps 1000 --live --device cpu -o a.mp4 -o a.mkv -o f/%d.jpg & "
                      "await test -e f/310.jpg; kill -INT $!; wait $!"),
                0, {}));
  const auto frames = std::distance(std::filesystem::directory_iterator("f"), {});
  EXPECT_EQ(frame_count("a.mp4"), frames);
  EXPECT_EQ(frame_count("a.mkv"), frames);
}

TEST_F(EncoderSteps, ALiveFrameIsNeitherEarlyNorHeldBack) {
  // The second frame is due after 1,000 seconds.
  ok("decodes() { [[ $(ffprobe -v quiet -show_frames $1) ]]; }; "
     "framelane run test: --size 64x48 --fps 0.001 --live --device cpu -o a.h264 -o a.hevc & "
     "await decodes a.h264; await decodes a.hevc; kill -KILL $!");
  EXPECT_EQ(frame_count("a.h264"), 1);
  EXPECT_EQ(frame_count("a.hevc"), 1);
}

TEST_F(EncoderSteps, EachOutputTakesTheLastValueThatItCanHold) {
  ok(scene + "'resize 64x48 | hevc' -o a.mp4 -o a.y4m -o a.h264 -o %02d.png -o - | cat >piped");
  EXPECT_EQ(probe("a.mp4", "stream=codec_name,width"), "hevc,64");
  EXPECT_EQ(probe("piped", "stream=codec_name,width"), "hevc,64");
  EXPECT_EQ(probe("a.h264", "stream=codec_name,width"), "h264,64");
  EXPECT_EQ(probe("a.y4m", "stream=codec_name,width"), "rawvideo,64");
  EXPECT_EQ(probe("29.png", "stream=width"), "64");
  EXPECT_TRUE(same_bytes(decoded("piped"), decoded("a.mp4")));

  ok(scene + "'resize 32x32 | h264; @in | hevc' -o b.h264 -o b.hevc");
  EXPECT_EQ(probe("b.h264", "stream=width"), "32");
  EXPECT_EQ(probe("b.hevc", "stream=width"), "128");
}

TEST_F(EncoderSteps, OneEncoderFeedsAllItsOutputs) {
  EXPECT_THAT(
      ok("framelane explain test: --device cpu 'h264 | @v' -o a.mp4 -o @v=a.mkv -o - -o @in=b.mp4 -o @in=b.mov"),
      testing::AllOf(HasSubstr("a.mp4 and a.mkv and standard output (H.264 by x264)"),
                     HasSubstr("b.mp4 and b.mov (H.264 by x264)"), HasSubstr("-> an H.264 stream")));
}

TEST_F(EncoderSteps, NamingTheDefaultEncoderChangesNothing) {
  ok(scene + "'resize 256x192' -o a.h264; " + scene + "'resize 256x192 | h264 quality=20 preset=veryfast' -o b.h264");
  EXPECT_TRUE(same_bytes(read("a.h264"), read("b.h264")));
}

TEST_F(EncoderSteps, BitrateQualityAndPresetReachTheEncoder) {
  for (const std::string codec : {"h264", "hevc"}) {
    ok(scene +
       fmt::format("'{0} bitrate=0.25M preset=medium | @a; @in | {0} quality=33 | @b' -o @a=a.{0} -o @b=b.{0}", codec));
    // Both encoders write their settings into the stream, and only the slower presets search so finely.
    EXPECT_THAT(read("a." + codec),
                testing::AllOf(HasSubstr(" bitrate=250 "), HasSubstr(codec == "h264" ? " subme=7 " : " subme=2 ")));
    EXPECT_THAT(read("b." + codec), HasSubstr(" crf=33.0 "));
  }
}

TEST_F(EncoderSteps, AReaderCanJoinABareStreamAtAnyKeyFrame) {
  ok("framelane run test: --size 64x48 --frames 260 --device cpu -o a.h264 -o a.mp4");
  const std::string stream = read("a.h264");
  const std::size_t last_sets = stream.rfind(std::string("\0\0\0\1\x67", 5));
  ASSERT_GT(last_sets, 0);
  write("late.h264", stream.substr(last_sets));
  EXPECT_TRUE(decoded("a.mp4").ends_with(decoded("late.h264")));
  EXPECT_GT(frame_count("late.h264"), 0);
}

TEST_F(EncoderSteps, AStreamInTheWrongPlaceIsShownWithACaret) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"'h264 | sobel' -o a.mp4", {"sobel takes a picture, and is given an H.264 stream", "\n         ^^^^^\n"}},
      {"'h264 | hevc' -o a.mp4", {"hevc takes a picture", "\n         ^^^^\n"}},
      {"'hevc | @v; @in | diff @v' -o a.mp4", {"diff takes a picture", " ^^\n"}},
      {"'gray | h264 | @v' -o @v=%d.png", {"an H.264 stream, which %d.png cannot hold", "\n         ^^^^\n"}},
      {"'hevc | @v' -o @v=a.h264", {"an HEVC stream, which a.h264 cannot hold", "\n  ^^^^\n"}},
      {"hevc -o a.h264", {"an HEVC stream, which a.h264 cannot hold", "\n  ^^^^\n"}},
      {"'h264 bitrate=8000' -o a.mp4", {"from 10k to 800M", " ^^^^\n"}},
      {"'h264 bitrate=8M quality=20' -o a.mp4", {"either a bitrate or a quality", " ^^\n"}},
      {"'h264 encoder=x265' -o a.mp4", {"auto, nvenc or x264", " ^^^^\n"}}};
  for (const auto& [arguments, phrases] : cases)
    EXPECT_TRUE(ends_with(shell(scene + arguments), 2, phrases)) << arguments;
  EXPECT_THAT(files(), ElementsAre());
  EXPECT_TRUE(ends_with(shell(scene + "h264 -o a.y4m"), 0, {"no output takes the stream of 'h264'"}));
}

TEST_F(EncoderSteps, NvencIsAnErrorWhereThereIsNone) {
  EXPECT_TRUE(ends_with(shell("CUDA_VISIBLE_DEVICES= framelane run test: 'hevc encoder=nvenc' -o a.mp4"), 1,
                        {"cannot encode a.mp4 with NVENC: "}));
  EXPECT_THAT(files(), ElementsAre());
}

TEST_F(EncoderSteps, OneFilesFailureLeavesTheOthersOfItsStreamWhole) {
  EXPECT_TRUE(ends_with(shell(scene + "h264 -o - -o a.mp4 >/dev/full"), 1, {"No space left"}));
  EXPECT_GT(frame_count("a.mp4"), 0);
}

TEST_F(EncoderSteps, HevcOfFewerFramesThanItReordersHasSoundTimes) {
  // x265 then takes decoding times from fresh memory, which this fills with numbers of either sign.
  make_clip("in.mkv", 2);
  for (const int fill : {1, 200}) {
    ok(fmt::format("MALLOC_PERTURB_={} framelane run in.mkv hevc -o a.mov --overwrite", fill));
    EXPECT_EQ(probe("a.mov", "packet=pts_time,dts_time"), "0.000000,0.000000,0.040000,0.040000");
  }
}

}  // namespace
}  // namespace framelane::test
