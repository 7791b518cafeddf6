#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "cameras/connection.hpp"
#include "files/workspace.hpp"
#include "framelane/pipeline.hpp"
#include "io/sources/cameras/cameras.hpp"
#include "live/background.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

constexpr const char* single_planar = "/dev/video0";
constexpr const char* multi_planar = "/dev/video1";
constexpr Size small{320, 180};

using V4l2 = InWorkspace;

TEST_F(V4l2, PassesWithTheKernelsTestDriver) {
  if (environment("FRAMELANE_WITH_CAMERA").empty()) {
    GTEST_SKIP() << "FRAMELANE_WITH_CAMERA does not name a script that runs a command beside vivid's devices";
  }
  // The machine inherits no variables.
  const Outcome outcome = shell(fmt::format(
      R"("$FRAMELANE_WITH_CAMERA" "$(export -p | grep SAN_OPTIONS=)
          FRAMELANE_HAS_VIVID=1 $(printf %q '{}') --gtest_filter='Vivid.*' --gtest_color=no")",
      this_program().string()));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("[       OK ] Vivid."));
}

/// vivid's two devices, with still colour bars and nothing written over them. v4l2-ctl is the other witness.
class Vivid : public InWorkspace {
 protected:
  void SetUp() override {
    if (environment("FRAMELANE_HAS_VIVID").empty()) GTEST_SKIP() << "another test runs it in a virtual machine";
    ok(R"(for node in 0 1; do
            v4l2-ctl -d $node -c osd_text_mode=2,test_pattern=1,colorspace=2,quantization=0,brightness=128 \
              -c percentage_of_dropped_buffers=0,wrap_sequence_number=0 \
              -v width=320,height=180,pixelformat=YUYV,bytesperline=0
          done)");
    // v4l2-ctl can neither set nor read the rate of a multi-planar device.
    for (const char* node : {single_planar, multi_planar}) static_cast<void>(announced({.path = node, .fps = 30}));
  }

  std::string ctl(const std::string& options, const char* node = single_planar) const {  // NOLINT(*-nodiscard)
    return ok(fmt::format("v4l2-ctl -d {} {}", node, options));
  }
};

/// Whether the frame converts to white, yellow, cyan, green, magenta, red, blue and black.
testing::AssertionResult shows_the_bars(const Frame& frame) {
  constexpr std::array bars{0b111, 0b110, 0b011, 0b010, 0b101, 0b100, 0b001, 0b000};
  const Frame rgb = Pipeline("convert rgb24", {.threads = 1})(frame);
  const PlaneView rows = rgb.view().planes[0];
  const Size size = rgb.type().size;
  for (int bar = 0; bar < std::ssize(bars); ++bar) {
    const std::uint8_t* pixel = rows.data + (size.height - 4) * rows.stride + size.width * (2 * bar + 1) / 16 * 3;
    for (int c = 0; c < 3; ++c) {
      if (std::abs(pixel[c] - 255 * (bars[bar] >> (2 - c) & 1)) > 4) {
        return testing::AssertionFailure()
               << name(frame.type()) << " has " << +pixel[c] << " in channel " << c << " of bar " << bar;
      }
    }
  }
  return testing::AssertionSuccess();
}

TEST_F(Vivid, EveryColourFormatShowsTheBars) {
  using enum Format;
  for (const Format format :
       {rgb24,        bgr24,        rgb0,         bgr0,         rgba,         bgra,         nv12,
        yuv420p,      yuv422p,      yuyv422,      uyvy422,      bayer_rggb8,  bayer_grbg8,  bayer_gbrg8,
        bayer_bggr8,  bayer_rggb10, bayer_grbg10, bayer_gbrg10, bayer_bggr10, bayer_rggb12, bayer_grbg12,
        bayer_gbrg12, bayer_bggr12, bayer_rggb16, bayer_grbg16, bayer_gbrg16, bayer_bggr16}) {
    Connection camera({.path = single_planar, .format = format});
    const Frame frame = camera.next().frame;
    EXPECT_EQ(frame.type().format, format);
    EXPECT_EQ(frame.type(), camera.source().info().announced->frame.type());
    EXPECT_TRUE(shows_the_bars(frame));
  }
  for (const char* fourcc : {"YV12", "YM21", "YM12", "YM16", "YM24"}) {
    ctl(fmt::format("-v pixelformat={}", fourcc), multi_planar);
    EXPECT_TRUE(shows_the_bars(Connection({multi_planar}).next().frame)) << fourcc;
  }
}

TEST_F(Vivid, PaddedRowsGiveWhatV4l2CtlCapturesWithoutThem) {
  const std::vector<std::tuple<const char*, const char*, Format>> cases{
      {single_planar, "YUYV", Format::yuyv422},      {single_planar, "YU12", Format::yuv420p},
      {single_planar, "RG12", Format::bayer_rggb12}, {single_planar, "'Y10 '", Format::gray10},
      {multi_planar, "NV12", Format::nv12},          {multi_planar, "NM12", Format::nv12},
      {multi_planar, "YUYV", Format::yuyv422},       {multi_planar, "GREY", Format::gray}};
  for (const auto& [node, fourcc, format] : cases) {
    SCOPED_TRACE(fmt::format("{} on {}", fourcc, node));
    ctl(fmt::format("-c test_pattern=4 -v pixelformat={},bytesperline=0 --stream-mmap --stream-count=1 "
                    "--stream-to=plain.raw",
                    fourcc),
        node);
    ctl("-v bytesperline=768", node);
    Connection camera({.path = node, .format = format, .size = small});
    EXPECT_TRUE(same_bytes(pixels_of(camera.next().frame), read("plain.raw")));
    EXPECT_THAT(ctl("-V", node), testing::ContainsRegex("Bytes per Line +: 768"));
  }
}

TEST_F(Vivid, FollowsTheDriversColour) {
  const auto with = [](const char* colorspace, const char* quantization) {
    const io::Picture picture =
        Connection({.path = multi_planar, .controls = {{"colorspace", colorspace}, {"quantization", quantization}}})
            .next();
    EXPECT_TRUE(shows_the_bars(picture.frame)) << colorspace;
    return std::tuple(picture.frame.type().colour, picture.tags.primaries, picture.tags.transfer);
  };
  EXPECT_EQ(with("sRGB", "default"), std::tuple(Colour{Matrix::bt601, Range::limited}, 1, 13));
  EXPECT_EQ(with("Rec. 709", "default"), std::tuple(Colour{Matrix::bt709, Range::limited}, 1, 1));
  EXPECT_EQ(with("smpte_170m", "full_range"), std::tuple(Colour{Matrix::bt601, Range::full}, 6, 1));
}

TEST_F(Vivid, SetsAModeOrListsThoseThatItHas) {
  for (const char* node : {single_planar, multi_planar}) {
    EXPECT_EQ(mode_of(announced({node})), "320x180 yuyv422 at 30");
    EXPECT_EQ(mode_of(announced({.path = node, .size = Size{640, 360}})), "640x360 yuyv422 at 30");
    EXPECT_EQ(mode_of(announced({.path = node, .fps = 60})), "320x180 yuyv422 at 60");
    EXPECT_EQ(mode_of(announced({.path = node, .format = Format::nv12, .fps = 29.97})), "320x180 nv12 at 30");
    const std::string before = ctl("-V", node);
    EXPECT_THAT(before, testing::AllOf(HasSubstr("320/180"), HasSubstr("'NV12'")));

    EXPECT_TRUE(is_refused({.path = node, .size = Size{1234, 567}}, {"no mode 1234x567; it has\n  yuyv422, uyvy422, ",
                                                                     "bayer_rggb12", "\n    640x360 at 1, 2, 4,"}));
    EXPECT_TRUE(is_refused({.path = node, .size = Size{1920, 1080}, .fps = 60}, {"no mode 1920x1080 at 60 fps"}));
    EXPECT_TRUE(is_refused({.path = node, .format = Format::gbrp, .fps = 15}, {"no mode gbrp"}));
    EXPECT_TRUE(is_refused({.path = node, .motion_jpeg = true}, {"no mode mjpeg"}));
    EXPECT_EQ(ctl("-V", node), before);
  }
  EXPECT_THAT(ctl("-P"), HasSubstr("30.000"));
}

TEST_F(Vivid, IsFoundWithItsModes) {
  const std::vector<io::FoundCamera> found = io::find_v4l2();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].path, single_planar);
  const std::vector<std::string> lines = found[0].describe();
  EXPECT_EQ(lines.front(), "vivid");
  EXPECT_THAT(lines, testing::Contains(HasSubstr("yuyv422")));
  EXPECT_THAT(lines, testing::Contains(HasSubstr("320x180")));
}

TEST_F(Vivid, SetsControlsOfEveryKindInOrder) {
  const Connection camera({.path = single_planar,
                           .controls = {{"brightness", "1"},
                                        {"brightness", "200"},
                                        {"gain", "33"},
                                        {"boolean", "off"},
                                        {"menu", "Menu Item 4"},
                                        {"integer_menu", "6"},
                                        {"integer_64_bits", "-9000000000"},
                                        {"bitmask", "0x2010"},
                                        {"string", "abc"},
                                        {"button", ""}}});
  const std::string values =
      ctl("-C brightness,gain,gain_automatic,boolean,menu,integer_menu,integer_64_bits,bitmask,string");
  for (const char* value : {"brightness: 200\n", "gain: 33\n", "gain_automatic: 0\n", "boolean: 0\n", "\nmenu: 4",
                            "integer_menu: 6", "integer_64_bits: -9000000000\n", "bitmask: 8208\n", "string: 'abc'"}) {
    EXPECT_THAT(values, HasSubstr(value));
  }
}

TEST_F(Vivid, ListsTheLegalControlsAndValues) {
  const auto refuses = [](const Control& control, const std::vector<std::string>& phrases) {
    return is_refused({.path = single_planar, .controls = {control}}, phrases);
  };
  EXPECT_TRUE(refuses({"brigthness", "1"}, {"did you mean 'brightness'", "contrast, ", "limited_rgb_range_16_235"}));
  EXPECT_TRUE(refuses({"brightness", "256"}, {"a whole number from 0 to 255, not '256'"}));
  EXPECT_TRUE(refuses({"integer_64_bits", "99999999999999999999"}, {"a whole number"}));
  EXPECT_TRUE(refuses({"menu", "2"}, {"1 (menu_item_1), 3 (menu_item_3) or 4 (menu_item_4), not '2'"}));
  EXPECT_TRUE(refuses({"test_pattern", "grey_ramp"}, {"did you mean 'gray_ramp'"}));
  EXPECT_TRUE(refuses({"boolean", "2"}, {"on or off"}));
  EXPECT_TRUE(refuses({"bitmask", "1"}, {"bits of 0x80402010"}));
  EXPECT_TRUE(refuses({"string", "abcde"}, {"2 to 4 characters"}));
  EXPECT_TRUE(refuses({"read_only_integer_32_bits", "1"}, {"read-only"}));
}

TEST_F(Vivid, LeavesACameraInUseAlone) {
  Connection first({single_planar});
  EXPECT_TRUE(fails({.path = single_planar, .controls = {{"brightness", "0"}}}, {"another program is using it"}));
  EXPECT_EQ(ctl("-C brightness"), "brightness: 128\n");
  EXPECT_TRUE(shows_the_bars(first.next().frame));
}

TEST_F(Vivid, IsKnownAgainByItsLastingLink) {
  const auto own_path = [](const char* path) { return Connection({path}).source().info().own_path; };
  EXPECT_EQ(own_path(multi_planar), "");
  ok("mkdir -p /dev/v4l/by-id; ln -s ../../video0 /dev/v4l/by-id/first; ln -s ../../video1 /dev/v4l/by-id/second");
  EXPECT_EQ(own_path(multi_planar), "/dev/v4l/by-id/second");
  EXPECT_EQ(own_path("/dev/v4l/by-id/first"), "");
  ok("rm -r /dev/v4l");
}

TEST_F(Vivid, IndicesShowDroppedBuffersAcrossAWrap) {
  // The sequence then starts 128 frames short of its end.
  Connection camera({.path = single_planar,
                     .fps = 60,
                     .controls = {{"wrap_sequence_number", "1"}, {"percentage_of_dropped_buffers", "50"}}});
  std::vector<io::Picture> pictures;
  while (pictures.size() < 30 || pictures.back().tags.index < 140) pictures.push_back(camera.next());
  EXPECT_TRUE(are_in_order(pictures));
  EXPECT_EQ(pictures[0].tags.index, 0);
  EXPECT_EQ(pictures[0].tags.time, 0);
  EXPECT_EQ(camera.source().incomplete(), 0);
  const io::Tags& last = pictures.back().tags;
  EXPECT_GT(last.index, std::ssize(pictures));
  // The driver's count and its clock keep step, however slowly they are read.
  EXPECT_NEAR(last.time * last.tick.value() * 60, last.index, last.index / 2.0);
}

TEST_F(Vivid, CountsAFlaggedBufferAndLeavesItOut) {
  Connection camera({multi_planar});
  std::vector<io::Picture> pictures = camera.next(1);
  ctl("-c inject_v4l2_buf_flag_error=1", multi_planar);
  while (camera.source().incomplete() == 0) pictures.push_back(camera.next());
  EXPECT_EQ(camera.source().incomplete(), 1);
  EXPECT_GE(pictures.back().tags.index, std::ssize(pictures));
  EXPECT_EQ(camera.next(20).size(), 20) << "more than it has buffers";
}

TEST_F(Vivid, SaysWhyItFailed) {
  ctl("-c inject_vidioc_streamon_error=1");
  EXPECT_TRUE(fails({single_planar}, {"cannot start /dev/video0"}));
  for (const auto& [fault, cause] : std::map<std::string, std::string>{
           {"inject_fatal_streaming_error", "cannot read /dev/video0: its driver has stopped streaming"},
           {"disconnect", "cannot read /dev/video0: it is disconnected"}}) {
    Connection camera({single_planar});
    EXPECT_TRUE(shows_the_bars(camera.next().frame));
    static_cast<void>(shell(fmt::format("v4l2-ctl -c {}=1", fault)));
    EXPECT_EQ(cause_of_loss(camera), cause);
  }
}

TEST_F(Vivid, ARecordingGoesOnThroughFaults) {
  const Input input{.path = single_planar, .format = Format::bayer_rggb8, .fps = 5, .controls = {{"brightness", "99"}}};
  framelane::Run run(
      {.input = input, .pipeline = "debayer | resize 64x", .outputs = {{"take.mp4"}}, .device = Device::cpu()});
  ASSERT_TRUE(goes_on(run, 0));
  ctl("-c inject_v4l2_buf_flag_error=1");
  ASSERT_TRUE(eventually([&] { return run.progress().outputs.at(0).dropped.incomplete == 1; }));

  ctl("-c brightness=1 -c inject_fatal_streaming_error=1");
  ASSERT_TRUE(goes_on(run, 1));
  EXPECT_EQ(ctl("-C brightness"), "brightness: 99\n");

  // vivid comes back when the last program lets go of it.
  std::ifstream keeping_it_away(single_planar);
  static_cast<void>(shell("v4l2-ctl -c disconnect=1"));
  ASSERT_TRUE(comes_to_note(run, "it is disconnected"));
  keeping_it_away.close();
  ASSERT_TRUE(goes_on(run, 2));

  keeping_it_away.open(single_planar);
  static_cast<void>(shell("v4l2-ctl -c disconnect=1"));
  ASSERT_TRUE(
      eventually([&] { return shell(fmt::format("grep -c /dev/video0 /proc/{}/maps", getpid())).out == "0\n"; }));
  run.stop();
  const Report report = run.finish();
  EXPECT_TRUE(adds_up(report));
  EXPECT_EQ(frame_count("take.mp4"), report.frames);
}

}  // namespace
}  // namespace framelane::test
