#include <fmt/format.h>

#include <future>

#include "cameras/connection.hpp"
#include "cameras/webcam_stand_in.hpp"
#include "files/workspace.hpp"
#include "io/coded.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Mode = WebcamStandIn::Mode;

constexpr const char* path = WebcamStandIn::path;
const Input small_jpeg{.path = path, .size = Size{64, 48}, .motion_jpeg = true};

class Webcam : public InWorkspace {
 public:
  /// With the standard Huffman tables, which FFmpeg writes as one segment.
  std::vector<std::string> make_jpegs(int count) {
    make_clip("-pix_fmt yuvj422p -huffman default -start_number 0 %d.jpg", count);
    std::vector<std::string> files;
    for (int i = 0; i < count; ++i) files.push_back(read(fmt::format("{}.jpg", i)));
    return files;
  }

  /// From a new start each time.
  Mode mode_for(Input input) {
    webcam.mode = webcam.modes[0];
    input.path = path;
    const Connection camera(input);
    return webcam.mode;
  }

  WebcamStandIn webcam;
};

std::string without_tables(std::string jpeg) {
  const std::size_t at = jpeg.find("\xff\xc4");
  return jpeg.erase(at,
                    2 + (static_cast<std::uint8_t>(jpeg.at(at + 2)) << 8 | static_cast<std::uint8_t>(jpeg[at + 3])));
}

std::string packet_of(const io::Picture& picture) {
  const AVPacket& packet = *picture.coded->packets.at(0).data;
  return {packet.data, packet.data + packet.size};
}

TEST_F(Webcam, KeepsWhatIsNotGivenIfItCan) {
  const std::vector<Mode> modes = webcam.modes;
  EXPECT_EQ(mode_for({}), modes[0]);
  EXPECT_EQ(mode_for({.motion_jpeg = true}), modes[2]);
  EXPECT_EQ(mode_for({.size = Size{1920, 1080}, .fps = 30}), modes[3]);
  EXPECT_EQ(mode_for({.size = Size{1920, 1080}}), modes[3]);
  EXPECT_EQ(mode_for({.size = Size{1920, 1080}, .fps = 5}), modes[1]);
  EXPECT_EQ(mode_for({.format = Format::yuyv422, .size = Size{1920, 1080}}), modes[1]);
  EXPECT_EQ(mode_for({.fps = 60}), modes[4]);
}

TEST_F(Webcam, ListsItsModesForOneThatItLacks) {
  EXPECT_TRUE(is_refused({.path = path, .format = Format::yuyv422, .size = Size{1920, 1080}, .fps = 30},
                         {"/dev/video-stand-in has no mode 1920x1080 yuyv422 at 30 fps; it has\n"
                          "  yuyv422\n"
                          "    640x480 at 30 fps\n"
                          "    1920x1080 at 5 fps\n"
                          "  mjpeg\n"
                          "    640x480 at 30 fps\n"
                          "    1920x1080 at 29.97 fps\n"}));
  webcam.modes = {webcam.mode = {V4L2_PIX_FMT_H264, {640, 480}, 30}};
  EXPECT_TRUE(is_refused({path}, {"no mode that framelane reads", "only H264"}));
}

TEST_F(Webcam, ReadsBackWhatADriverWithoutListsHasDone) {
  for (const unsigned long request : {VIDIOC_ENUM_FRAMESIZES, VIDIOC_ENUM_FRAMEINTERVALS, VIDIOC_TRY_FMT}) {
    webcam.errors[request] = ENOTTY;
  }
  EXPECT_TRUE(is_refused({.path = path, .size = Size{1900, 1000}}, {"no mode 1900x1000"}));
  EXPECT_EQ(webcam.mode, webcam.modes[0]);
  EXPECT_TRUE(is_refused({.path = path, .size = Size{1920, 1080}, .fps = 24}, {"at 24 fps"}));
  EXPECT_EQ(webcam.mode, webcam.modes[0]);
  EXPECT_EQ(mode_for({.size = Size{1920, 1080}}), webcam.modes[1]);

  webcam.errors[VIDIOC_G_PARM] = webcam.errors[VIDIOC_S_PARM] = ENOTTY;
  Connection camera({.path = path, .fps = 24});
  EXPECT_EQ(camera.source().info().announced->tags.rate.value(), 24);
  EXPECT_THAT(camera.context().notes(), ElementsAre(HasSubstr("--fps only describes it")));
}

TEST_F(Webcam, DecodesMotionJpegWithOrWithoutItsTables) {
  const std::vector<std::string> jpegs = make_jpegs(2);
  webcam.frames = {jpegs[0], without_tables(jpegs[1]) + std::string(100, '\0')};
  Connection camera(small_jpeg);
  EXPECT_FALSE(camera.source().info().announced);
  const std::vector<io::Picture> pictures = camera.next(2);
  EXPECT_EQ(mode_of(pictures[1]), "64x48 yuv422p at 25");
  EXPECT_EQ(pictures[1].frame.type().colour, (Colour{Matrix::bt601, Range::full, Siting::centre}));
  EXPECT_EQ(pictures[1].tags.time, 90'000 / 25);
  EXPECT_TRUE(same_bytes(pixels_of(pictures[0].frame), decoded("0.jpg")));
  EXPECT_TRUE(same_bytes(pixels_of(pictures[1].frame), decoded("1.jpg")));

  EXPECT_EQ(packet_of(pictures[0]), jpegs[0]);
  EXPECT_THAT(packet_of(pictures[1]), HasSubstr("\xff\xc4"));
  write("packet.jpg", packet_of(pictures[1]));
  EXPECT_TRUE(same_bytes(decoded("packet.jpg"), decoded("1.jpg")));
  const io::Coded& coded = *pictures[1].coded;
  EXPECT_EQ(coded.parameters->codec_id, AV_CODEC_ID_MJPEG);
  EXPECT_EQ(coded.parameters->width, 64);
  EXPECT_EQ(coded.parameters, pictures[0].coded->parameters);
  EXPECT_TRUE(coded.packets[0].is_cut);
  EXPECT_EQ(coded.packets[0].data->flags, AV_PKT_FLAG_KEY);
  EXPECT_EQ(coded.packets[0].data->pts, 0);
  EXPECT_EQ(coded.packets[0].data->dts, 0);
}

TEST_F(Webcam, MotionJpegIsRecordedAsItCame) {
  for (const std::string& jpeg : make_jpegs(3)) webcam.frames.push_back(without_tables(jpeg));
  const Report report =
      run({.input = small_jpeg, .outputs = {{"take.avi"}}, .selection = {.frames = 3}, .device = Device::cpu()});
  EXPECT_EQ(report.frames, 3);
  EXPECT_TRUE(same_bytes(decoded("take.avi"), ok("ffmpeg -v error -i %d.jpg -f rawvideo -")));
}

TEST_F(Webcam, CountsAJpegThatIsNotWhole) {
  const std::vector<std::string> jpegs = make_jpegs(2);
  make_clip("other.jpg", 1, "32x32");
  const std::string& jpeg = jpegs[0];
  const std::string half = jpeg.substr(0, jpeg.size() * 2 / 3);
  webcam.frames = {jpeg,    half, half + "\xff\xd9", jpeg.substr(0, 100), "", "\xff", "no picture", read("other.jpg"),
                   jpegs[1]};
  Connection camera(small_jpeg);
  const std::vector<io::Picture> pictures = camera.next(2);
  EXPECT_THAT(indices_of(pictures), ElementsAre(0, 8));
  EXPECT_EQ(camera.source().incomplete(), 7);
  EXPECT_TRUE(same_bytes(pixels_of(pictures[1].frame), decoded("1.jpg")));
}

TEST_F(Webcam, CountsShortFramesAndSaysWhenThereAreNoOthers) {
  const std::string whole(640 * 480 * 2, 'w');
  webcam.frames.assign(25, whole.substr(1));
  webcam.frames.push_back(whole);
  Connection camera({path});
  const io::Picture picture = camera.next();
  EXPECT_EQ(picture.tags.index, 25);
  EXPECT_TRUE(same_bytes(pixels_of(picture.frame), whole));
  EXPECT_EQ(camera.source().incomplete(), 25);
  EXPECT_THAT(camera.context().notes(), ElementsAre(HasSubstr("keeps sending incomplete frames: they are shorter")));
}

TEST_F(Webcam, WaitsThroughSilenceUntilItIsStopped) {
  Connection camera({path});
  std::future<io::Picture> waiting = std::async(std::launch::async, [&] { return camera.next(); });
  EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  camera.context().stop();
  EXPECT_THROW(waiting.get(), io::Stopped);
}

TEST_F(Webcam, TakesGreyForAMosaicOnlyIfItNamesNone) {
  const auto with = [&](std::initializer_list<std::uint32_t> fourccs, Format format) {
    webcam.modes.clear();
    for (const std::uint32_t fourcc : fourccs) webcam.modes.push_back({fourcc, {64, 48}, 30});
    webcam.mode = webcam.modes[0];
    return Input{.path = path, .format = format};
  };
  for (const auto& [format, fourcc] : std::map<Format, std::uint32_t>{{Format::bayer_grbg8, V4L2_PIX_FMT_GREY},
                                                                      {Format::bayer_bggr10, V4L2_PIX_FMT_Y10},
                                                                      {Format::bayer_rggb10mipi, V4L2_PIX_FMT_Y10P},
                                                                      {Format::gray12, V4L2_PIX_FMT_Y16}}) {
    const Input input = with({V4L2_PIX_FMT_Y16, V4L2_PIX_FMT_Y10P, V4L2_PIX_FMT_Y10, V4L2_PIX_FMT_GREY}, format);
    EXPECT_EQ(announced(input).frame.type().format, format);
    EXPECT_EQ(webcam.mode.fourcc, fourcc) << name(format);
  }
  EXPECT_TRUE(is_refused(with({V4L2_PIX_FMT_GREY}, Format::bayer_rggb12), {"no mode bayer_rggb12"}));
  EXPECT_TRUE(is_refused(with({V4L2_PIX_FMT_Y10P}, Format::bayer_rggb10p), {"gray10mipi"}));
  EXPECT_TRUE(is_refused(with({V4L2_PIX_FMT_GREY, V4L2_PIX_FMT_SBGGR8}, Format::bayer_rggb8), {"bayer_bggr8"}));
}

TEST_F(Webcam, GivesAPackedMosaicAsItCame) {
  webcam.modes = {webcam.mode = {v4l2_fourcc('p', 'g', 'A', 'A'), {4, 2}, 30}};
  webcam.frames = {"abcdefghij"};
  const io::Picture picture = Connection({path}).next();
  EXPECT_EQ(mode_of(picture), "4x2 bayer_grbg10mipi at 30");
  EXPECT_EQ(pixels_of(picture.frame), "abcdefghij");
}

TEST_F(Webcam, TakesPlainExposureAndGain) {
  EXPECT_TRUE(is_refused({.path = path, .controls = {{"exposure_time_absolute", "100"}}}, {"inactive", "automatic"}));
  EXPECT_TRUE(is_refused({.path = path, .controls = {{"exposur", "100"}}}, {"did you mean 'exposure'"}));
  EXPECT_TRUE(is_refused({.path = path, .controls = {{"exposure", "5000"}}}, {"from 0 to 2000"}));
  EXPECT_EQ(webcam.controls[V4L2_CID_EXPOSURE_AUTO], V4L2_EXPOSURE_APERTURE_PRIORITY);

  const Connection camera({.path = path, .controls = {{"exposure", "100"}, {"gain", "7"}}});
  EXPECT_EQ(webcam.controls[V4L2_CID_EXPOSURE_AUTO], V4L2_EXPOSURE_MANUAL);
  EXPECT_EQ(webcam.controls[V4L2_CID_EXPOSURE_ABSOLUTE], 100);
  EXPECT_EQ(webcam.controls[V4L2_CID_GAIN], 7);
}

TEST_F(Webcam, SaysWhyItCannotBeUsed) {
  webcam.errors[VIDIOC_STREAMON] = ENOSPC;
  EXPECT_TRUE(fails({path}, {"cannot start /dev/video-stand-in", "USB", "--format mjpeg"}));
  webcam.errors[VIDIOC_REQBUFS] = EINVAL;
  EXPECT_TRUE(fails({path}, {"mapped buffers"}));
  webcam.abilities = V4L2_CAP_META_CAPTURE | V4L2_CAP_STREAMING;
  EXPECT_TRUE(is_refused({path}, {"metadata of 'Web?[2Jcam'"}));
  webcam.open_error = EACCES;
  EXPECT_TRUE(fails({path}, {"permission denied", "group 'video'"}));
  webcam.open_error = ENOENT;
  EXPECT_TRUE(fails({path}, {"no such camera"}));
}

}  // namespace
}  // namespace framelane::test
