#include <set>

#include "files/clips.hpp"
#include "files/workspace.hpp"
#include "framelane/framelane.hpp"
#include "support/devices.hpp"
#include "support/frames.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string pixels_of(const View& view) {
  const Frame on_host(view.type);
  copy(view, on_host);
  const std::vector<std::uint8_t> bytes = bytes_of(on_host);
  return {bytes.begin(), bytes.end()};
}

/// Keeps them all, so that one whose memory was used again shows.
std::vector<StampedFrame> read_all(Reader reader) {
  std::vector<StampedFrame> frames;
  while (std::optional<StampedFrame> frame = reader.next()) frames.push_back(*std::move(frame));
  return frames;
}

std::string pixels_of(const std::vector<StampedFrame>& frames) {
  std::string all;
  for (const StampedFrame& read : frames) all += pixels_of(read.frame);
  return all;
}

std::vector<std::int64_t> indices_of(const std::vector<StampedFrame>& frames) {
  std::vector<std::int64_t> indices;
  for (const StampedFrame& read : frames) indices.push_back(read.index);
  return indices;
}

class Readers : public OnEachDevice, public Workspace {
 protected:
  /// With one thread, a clip of some hundred small frames is long enough for NVDEC.
  static ReaderOptions on_device(ReaderOptions options = {}) {
    options.pipeline.device = device();
    options.pipeline.threads = 1;
    return options;
  }

  [[nodiscard]] std::string frames_at(const std::string& file, const std::vector<std::int64_t>& indices,
                                      std::size_t frame_bytes) const {
    const std::string all = decoded(file);
    std::string chosen;
    for (const std::int64_t index : indices) chosen += all.substr(index * frame_bytes, frame_bytes);
    return chosen;
  }
};

TEST_P(Readers, GiveEveryFrameWithItsIndexAndTime) {
  ok(clip_tools + "size=320x240 frames=150 avc bframes=3 clip.mp4");
  const std::vector<StampedFrame> frames = read_all(Reader({"clip.mp4"}, "flip v", on_device()));
  EXPECT_TRUE(same_bytes(pixels_of(frames), decoded("clip.mp4", "-vf vflip")));
  ASSERT_EQ(frames.size(), 150);
  EXPECT_EQ(frames[149].index, 149);
  EXPECT_DOUBLE_EQ(frames[149].time.count(), 149.0 / 25);
  EXPECT_EQ(frames[0].frame.view().memory, device() == Device::cpu() ? Memory::host : Memory::device);
}

TEST_P(Readers, TakeASelectionOrIndices) {
  ok(clip_tools + "avc open-gop=1:bframes=3:keyint=12 clip.mp4");
  constexpr std::size_t frame_bytes = 176 * 144 * 3 / 2;
  const auto selected = read_all(Reader({"clip.mp4"}, "", on_device({.selection = {Seconds(1), 3, 30}})));
  EXPECT_THAT(indices_of(selected), ElementsAre(25, 55, 85));
  EXPECT_TRUE(same_bytes(pixels_of(selected), frames_at("clip.mp4", {25, 55, 85}, frame_bytes)));

  const std::vector<std::int64_t> indices{3, 3, 4, 47, 48, 99};
  const auto picked = read_all(Reader({"clip.mp4"}, "", on_device({.indices = indices})));
  EXPECT_EQ(indices_of(picked), indices);
  EXPECT_TRUE(same_bytes(pixels_of(picked), frames_at("clip.mp4", indices, frame_bytes)));
}

TEST_P(Readers, PickFromAFolderWithoutReadingTheRest) {
  make_clip("-start_number 0 %d.png", 40);
  const std::string expected = decoded("0.png") + decoded("39.png");
  write("20.png", "not a picture");
  EXPECT_TRUE(same_bytes(pixels_of(read_all(Reader({"."}, "", on_device({.indices = {{0, 39}}})))), expected));
  EXPECT_THAT([] { read_all(Reader({"."}, "", on_device({.indices = {{20}}}))); },
              ThrowsMessage<Error>(HasSubstr("20.png")));
}

TEST_P(Readers, ComputeFilesAndListsIntoReceivers) {
  make_clip("clip.mp4", 1);
  ReaderOptions options = on_device();
  options.pipeline.outputs = {{"file"}, {"found"}};
  Reader reader({"clip.mp4"}, "jpeg | @file; @in | gray | threshold 0 | dilate 99 | blobs | @found", options);
  Jpeg file;
  Measurements found;
  const std::array<Receiver, 2> receivers{file, found};
  EXPECT_THROW(reader.compute(receivers), UsageError);
  EXPECT_THROW(std::ignore = reader.next(), UsageError);
  ASSERT_TRUE(reader.advance());
  reader.compute(receivers);
  write("frame.jpg", {file.bytes().begin(), file.bytes().end()});
  EXPECT_EQ(Workspace::probe("frame.jpg", "stream=width,height"), "64,48");
  EXPECT_THAT(found.blobs(), ElementsAre(testing::Field(&Blob::area, 64 * 48)));
  EXPECT_FALSE(reader.advance());
}

FRAMELANE_ON_EACH_DEVICE(Readers);

using Pulling = InWorkspace;

TEST_F(Pulling, UsesAFramesMemoryAgainOnceItIsLetGo) {
  Reader reader({"test:", {}, Size{64, 48}}, "gray");
  const std::uint8_t* first = reader.next().value().frame.view().planes[0].data;
  const Frame held = reader.next().value().frame;
  EXPECT_EQ(held.view().planes[0].data, first);
  EXPECT_NE(reader.next().value().frame.view().planes[0].data, first);
}

/// Reads on three threads. Returns how many threads that left running, which had not been before.
int threads_left_by(const Workspace& folder, const std::string& file) {
  using Tasks = std::filesystem::directory_iterator;
  const std::set<std::filesystem::path> before(Tasks("/proc/self/task"), Tasks{});
  const auto frames = read_all(Reader({file}, "", {.pipeline = {.threads = 3}}));
  EXPECT_TRUE(same_bytes(pixels_of(frames), folder.decoded(file))) << file;
  return std::count_if(Tasks("/proc/self/task"), Tasks{}, [&](const auto& task) { return !before.contains(task); });
}

TEST_F(Pulling, KeepsADecoderForTheNextClipOfItsKind) {
  ok(clip_tools + "size=160x112; avc bframes=3 first.mp4; avc bframes=3 -vf negate second.mp4");
  EXPECT_GE(threads_left_by(*this, "first.mp4"), 3);
  EXPECT_LT(threads_left_by(*this, "second.mp4"), 3);
}

TEST_F(Pulling, DropsADecoderWhoseStreamReplacedItsParameterSets) {
  ok(clip_tools + "size=160x96; avc cabac=1 a.mp4; avc cabac=0 b.mp4");
  ok(clip_tools + "printf 'file %s.mp4\\n' a b >list; remux -f concat -i list both.mp4");
  threads_left_by(*this, "both.mp4");
  EXPECT_GE(threads_left_by(*this, "a.mp4"), 3);
}

TEST_F(Pulling, LetsNothingOfOneClipIntoTheGapsOfTheNext) {
  ok(clip_tools + R"(frames=12; size=192x256
     for codec in avc hevc; do
       $codec slices=2:bframes=0 -vf geq=250:128:128 white-$codec.mp4
       $codec slices=2:bframes=0 -vf geq=60:128:128 dark-$codec.mp4
     done)");
  for (const std::string codec : {"avc", "hevc"}) {
    // The first frame's second slice becomes filler data.
    std::string dark = read("dark-" + codec + ".mp4");
    std::size_t unit = dark.find("mdat") + 4;
    const auto is_slice = [&] { return codec == "avc" ? (dark[unit + 4] & 31) == 5 : dark[unit + 4] >> 1 < 32; };
    for (int slices = 0; (slices += is_slice() ? 1 : 0) < 2;) {
      unit += 4 + std::uint8_t(dark[unit + 2]) * 256 + std::uint8_t(dark[unit + 3]);
    }
    dark[unit + 4] = codec == "avc" ? 12 : 38 << 1;
    write("holed.mp4", dark);

    read_all(Reader({"white-" + codec + ".mp4"}, "", {.pipeline = {.threads = 1}}));
    const Frame first = Reader({"holed.mp4"}, "gray", {.pipeline = {.threads = 1}}).next().value().frame;
    EXPECT_EQ(std::ranges::count(pixels_of(first), '\xff'), 0) << codec;
  }
}

class ReadingAgain : public testing::TestWithParam<Clip>, public Workspace {};

TEST_P(ReadingAgain, GivesTheSameWhereverTheLastReaderStopped) {
  ok(clip_tools + GetParam().script);
  const auto read = [](ReaderOptions options) {
    options.pipeline.threads = 3;
    std::string all;
    for (const StampedFrame& frame : read_all(Reader({GetParam().file}, "", options))) {
      all += std::to_string(frame.time.count()) + pixels_of(frame.frame);
    }
    return all;
  };
  const std::string fresh = read({});
  EXPECT_TRUE(same_bytes(read({}), fresh));
  read({.indices = {{1, 64}}});
  EXPECT_TRUE(same_bytes(read({}), fresh));
}

INSTANTIATE_TEST_SUITE_P(, ReadingAgain, testing::ValuesIn(awkward_clips), name_of);

TEST_F(Pulling, GivesTheNewestFrameOfALiveInput) {
  // A pipe cannot be overtaken: all that was written has been read once the reader has closed it.
  ok("mkfifo frames.raw");
  Reader reader({.path = "frames.raw", .format = Format::gray, .size = Size{2, 1}, .live = true});
  EXPECT_FALSE(reader.wait_for(Seconds(0.01)));
  ok("printf aabbccdd >frames.raw; while ls -l /proc/$PPID/fd | grep -q frames.raw; do sleep 0.01; done");
  const std::vector<StampedFrame> frames = read_all(std::move(reader));
  EXPECT_THAT(indices_of(frames), ElementsAre(3));
  EXPECT_EQ(pixels_of(frames), "dd");
}

TEST_F(Pulling, EndsWhileItsInputIsSilent) {
  ok("mkfifo never.mkv");
  const Reader reader({"never.mkv"});
  EXPECT_FALSE(reader.wait_for(Seconds(0.01)));
}

TEST_F(Pulling, ReportsDamageAfterTheReadableFrames) {
  make_clip("-c:v mjpeg whole.avi", 20);
  ok("head -c $(($(stat -c %s whole.avi) * 3 / 4)) whole.avi >cut.avi");
  Reader reader({"cut.avi"});
  int frames = 0;
  const auto read_on = [&] {
    while (reader.next()) ++frames;
  };
  EXPECT_THAT(read_on, ThrowsMessage<Error>(HasSubstr("cut.avi is damaged or cut short")));
  EXPECT_EQ(frames, frame_count("cut.avi"));
  EXPECT_FALSE(reader.next());
}

TEST_F(Pulling, RefusesWhatCannotBeRead) {
  make_clip("clip.mp4");
  const auto reading = [](const Input& input, const ReaderOptions& options) {
    return [=] { read_all(Reader(input, "", options)); };
  };
  EXPECT_THAT(reading({"absent.mp4"}, {}), ThrowsMessage<Error>(HasSubstr("absent.mp4")));
  EXPECT_THAT(reading({"clip.mp4"}, {.indices = {{2, 10}}}),
              ThrowsMessage<Error>(HasSubstr("frame 10 is past the end")));
  EXPECT_THAT(reading({"clip.mp4"}, {.indices = {{5, 2}}}), ThrowsMessage<UsageError>(HasSubstr("2 comes after 5")));
  EXPECT_THAT(reading({"clip.mp4"}, {.indices = {{-1}}}), ThrowsMessage<UsageError>(HasSubstr("count from 0")));
  EXPECT_THAT(reading({"clip.mp4"}, {{.every = 2}, {{1}}}), ThrowsMessage<UsageError>(HasSubstr("cannot be combined")));
  EXPECT_THAT(reading({.path = "clip.mp4", .live = true}, {.indices = {{1}}}),
              ThrowsMessage<UsageError>(HasSubstr("need a file")));
}

TEST_F(Pulling, ProbeDescribesTheUprightPicture) {
  ok("ffmpeg -v error -f lavfi -i testsrc2=s=64x48:r=25 -f lavfi -i sine -frames:v 12 -shortest flat.mp4");
  ok("ffmpeg -v error -i flat.mp4 -c copy -metadata:s:v rotate=90 turned.mp4");
  const InputInfo info = framelane::probe({"turned.mp4"});
  EXPECT_EQ(name(info.type), "48x64 yuv420p");
  EXPECT_EQ(info.kind, "h264");
  EXPECT_EQ(info.frames, 12);
  EXPECT_EQ(info.fps, 25);
  EXPECT_TRUE(info.has_audio);
  EXPECT_THAT([] { std::ignore = framelane::probe({"absent.mp4"}); }, ThrowsMessage<Error>(HasSubstr("absent.mp4")));
}

}  // namespace
}  // namespace framelane::test
