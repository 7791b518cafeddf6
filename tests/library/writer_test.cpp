#include "framelane/writer.hpp"

#include <thread>

#include "files/workspace.hpp"
#include "framelane/error.hpp"
#include "support/devices.hpp"
#include "support/frames.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr FrameType small{Format::yuv420p, {64, 48}};

std::span<const std::uint8_t> as_bytes(const std::string& text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

std::string text_of(const View& frame) {
  const std::vector<std::uint8_t> bytes = bytes_of(frame);
  return {bytes.begin(), bytes.end()};
}

class Writers : public OnEachDevice, public Workspace {
 protected:
  /// Writes frames that follow each other in `pixels`, all through one buffer on the test's device.
  static void write_all(Writer& writer, const FrameType& type, const std::string& pixels) {
    const Frame buffer(type, device() == Device::cpu() ? Memory::host : Memory::device);
    for (std::size_t at = 0; at < pixels.size(); at += packed_bytes(type)) {
      copy(View::of(type, &pixels[at]), buffer);
      writer.write(buffer);
    }
    writer.finish();
  }

  [[nodiscard]] std::string ten_frames(const std::string& format = "yuv420p") const {
    make_clip("clip.y4m");
    return decoded("clip.y4m", "-pix_fmt " + format);
  }
};

TEST_P(Writers, EncodeAVideoAtItsRate) {
  const std::string pixels = ten_frames();
  for (const auto& [file, pipeline, expected] : {std::tuple{"a.mp4", "", "h264,64,48,30000/1001,10"},
                                                 {"a.mov", "hevc quality=10", "hevc,64,48,30000/1001,10"},
                                                 {"a.avi", "", "mjpeg,64,48,30000/1001,10"}}) {
    Writer writer(file, {.pipeline = pipeline, .fps = 30000.0 / 1001});
    write_all(writer, small, pixels);
    EXPECT_EQ(probe(file, "stream=codec_name,width,height,r_frame_rate,nb_read_frames"), expected);
    EXPECT_GT(psnr(decoded(file, "-pix_fmt yuv420p"), pixels), 33) << file;
  }
}

TEST_P(Writers, StoreNumberedStillsWithoutLoss) {
  const std::string pixels = ten_frames("bgr24");
  Writer writer("stills/%02d.png");
  write_all(writer, {Format::bgr24, small.size}, pixels);
  EXPECT_TRUE(same_bytes(decoded("stills/%02d.png", "-pix_fmt bgr24"), pixels));
}

TEST_P(Writers, RunTheirPipelineAndStoreItsLists) {
  Writer writer("a.csv", {.pipeline = "threshold 5 | blobs", .fps = 10});
  write_all(writer, {Format::gray, {3, 1}}, "\x09\x01\x01\x01\x09\x09");
  EXPECT_EQ(ok("cut -d, -f1,3,5 a.csv"), "frame,x,width\n0,0,1\n1,1,2\n");
}

FRAMELANE_ON_EACH_DEVICE(Writers);

using AWriter = InWorkspace;

TEST_F(AWriter, TakesAnyStrideAndKeepsTheFirstSize) {
  const Frame first = random_frame(small);
  Writer writer("a.y4m");
  writer.write(GuardedFrame(first, {.misalignment = 1, .padding = 3, .bottom_up = true}).view());
  writer.write(random_frame({Format::rgb24, {31, 17}}));
  writer.finish();
  EXPECT_EQ(probe("a.y4m", "stream=width,height,nb_read_frames"), "64,48,2");
  EXPECT_TRUE(same_bytes(decoded("a.y4m", "-frames:v 1"), text_of(first)));
  EXPECT_THAT(writer.notes(), ElementsAre(HasSubstr("keeps the first one's")));
}

TEST_F(AWriter, KeepsTheCallersTimes) {
  const Frame frame = random_frame(small);
  Writer timed("timed.mp4", {.fps = 10});
  for (const double time : {100.0, 100.033, 100.5}) timed.write(frame, Seconds(time));
  EXPECT_THAT([&] { timed.write(frame, Seconds(1.8e9)); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("six hours")));
  EXPECT_THAT([&] { timed.write(frame, Seconds(100.5)); },
              ThrowsMessage<UsageError>(HasSubstr("frame 3 is not later")));
  timed.write(frame);
  timed.finish();
  EXPECT_EQ(probe("timed.mp4", "frame=pts_time"), "0.000000,0.033000,0.500000,0.600000");

  Writer even("even.mp4", {.fps = 10});
  even.write(frame);
  even.write(frame, Seconds(0.32));
  even.finish();
  EXPECT_EQ(probe("even.mp4", "frame=pts_time"), "0.000000,0.300000");
}

TEST_F(AWriter, StoresJpegFilesAsTheyAre) {
  make_clip("-pix_fmt yuvj422p -vf setsar=2 in%d.jpg", 2);
  const std::array jpegs{read("in1.jpg"), read("in2.jpg")};
  for (const auto& [file, pipeline] : {std::pair{"out%d.jpg", ""}, {"a.avi", ""}, {"a.mkv", "jpeg"}}) {
    Writer writer(file, {.pipeline = pipeline});
    for (const std::string& jpeg : jpegs) writer.write(as_bytes(jpeg));
    EXPECT_THAT([&] { writer.write(as_bytes("GIF89a")); }, ThrowsMessage<UsageError>(HasSubstr("not a JPEG")));
    EXPECT_THROW(writer.write(std::span<const std::uint8_t>()), UsageError);
    writer.finish();
  }
  EXPECT_TRUE(same_bytes(read("out0.jpg") + read("out1.jpg"), jpegs[0] + jpegs[1]));
  for (const std::string file : {"a.avi", "a.mkv"}) {
    EXPECT_TRUE(same_bytes(ok("ffmpeg -v error -i " + file + " -c copy -f mjpeg -"), jpegs[0] + jpegs[1])) << file;
  }
  EXPECT_THAT([&] { Writer("a.mp4").write(as_bytes(jpegs[0])); },
              ThrowsMessage<UsageError>(HasSubstr("does not store JPEG")));
}

TEST_F(AWriter, ReplacesAFileOnlyWhenAskedAndFinished) {
  write("a.mp4", "old");
  EXPECT_THAT([] { Writer("a.mp4"); }, ThrowsMessage<UsageError>(HasSubstr("a.mp4 exists")));
  Writer("a.mp4", {.overwrite = true}).write(random_frame(small));
  EXPECT_EQ(read("a.mp4"), "old");
  EXPECT_EQ(frame_count("a.partial.mp4"), 1);

  Writer writer("a.mp4", {.overwrite = true});
  for (int i = 0; i < 9; ++i) writer.write(random_frame(small));
  EXPECT_EQ(read("a.mp4"), "old");
  writer.finish();
  EXPECT_EQ(frame_count("a.mp4"), 9);
  EXPECT_THAT([&] { writer.write(random_frame(small)); }, ThrowsMessage<UsageError>(HasSubstr("has been finished")));
}

TEST_F(AWriter, KeepsAFileThatAppearsAfterItWasMade) {
  Writer writer("a.png");
  write("a.png", "old");
  writer.write(random_frame(small));
  EXPECT_THAT([&] { writer.finish(); }, ThrowsMessage<UsageError>(HasSubstr("a.png exists")));
  EXPECT_EQ(read("a.png"), "old");
}

TEST_F(AWriter, RefusesMistakesBeforeTouchingAFile) {
  EXPECT_THROW(Writer("a.mp5"), UsageError);
  EXPECT_THROW(Writer("window"), UsageError);
  EXPECT_THROW(Writer("a.mp4", {.pipeline = "sobol"}), UsageError);
  EXPECT_THROW(Writer("a.mp4", {.fps = 0}), UsageError);
  Writer writer("a.png", {.pipeline = "debayer"});
  EXPECT_THROW(writer.write(random_frame(small)), UsageError);
  EXPECT_THROW(writer.write(View{small}), UsageError);
  Writer("b.mp4").finish();
  EXPECT_THAT(files(), IsEmpty());

  const Frame mosaic = random_frame({Format::bayer_rggb8, {8, 8}});
  writer.write(mosaic);
  EXPECT_THAT([&] { writer.write(mosaic); }, ThrowsMessage<UsageError>(HasSubstr("holds one picture")));
  writer.finish();
  EXPECT_THAT(files(), ElementsAre("a.png"));
}

TEST_F(AWriter, ThrowsAFailureOfItsThreadFromThenOn) {
  std::filesystem::create_symlink("/dev/full", "a.raw");
  Writer writer("a.raw");
  const auto write_past_the_queue = [&] {
    for (int i = 0; i < 20; ++i) writer.write(random_frame(small));
  };
  EXPECT_THAT(write_past_the_queue, ThrowsMessage<Error>(HasSubstr("No space left")));
  EXPECT_THAT([&] { writer.finish(); }, ThrowsMessage<Error>(HasSubstr("No space left")));
}

TEST_F(AWriter, OutlivesTheReaderOfItsPipe) {
  ok("mkfifo a.raw");
  const std::jthread reader([this] { ok("head -c1 a.raw"); });
  Writer writer("a.raw");
  writer.write(random_frame({Format::gray, {2048, 2048}}));
  EXPECT_THROW(writer.finish(), Error);
}

}  // namespace
}  // namespace framelane::test
