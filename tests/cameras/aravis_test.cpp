#include "cameras/connection.hpp"
#include "cameras/ramp.hpp"
#include "files/workspace.hpp"
#include "io/sources/cameras/aravis/formats.hpp"

namespace framelane::test {
namespace {

/// The camera inside this process, which takes no network to find.
constexpr const char* fake = "aravis:Fake_1";
constexpr int first_id = 65401;

TEST(Aravis, KeepsItsModeUnlessTold) {
  EXPECT_EQ(mode_of(announced({fake})), "512x512 gray at 25");
  EXPECT_EQ(mode_of(announced({.path = fake, .fps = 29.97})), "512x512 gray at 29.97");
  using enum Format;
  for (const Format format : {gray, gray16le, gray12, rgb24, bayer_rggb8, bayer_grbg8, bayer_gbrg8, bayer_bggr8}) {
    Connection camera({.path = fake, .format = format, .size = Size{101, 30}, .fps = 200});
    const io::Picture picture = camera.next();
    EXPECT_EQ(picture.frame.type(), (FrameType{format, {101, 30}})) << name(format);
    EXPECT_EQ(mode_of(picture), mode_of(camera.source().info().announced.value()));
  }
}

TEST(Aravis, KnowsEachFormatByTheCodeOfItsGenICamName) {
  const std::map<std::string, std::uint32_t> codes{
      {"Mono10", 0x01100003},     {"Mono12p", 0x010c0047},    {"Mono12Packed", 0x010c0006},
      {"BayerRG8", 0x01080009},   {"BayerGR12", 0x01100010},  {"BayerGB16", 0x01100030},
      {"BayerBG10p", 0x010a0052}, {"BayerRG12p", 0x010c0059}, {"BayerGB12Packed", 0x010c002c}};
  for (const auto& [genicam, code] : codes) EXPECT_EQ(io::aravis::format_of(code), parse_format(genicam)) << genicam;
}

TEST(Aravis, GivesEveryFrameAcrossTheWrapOfItsIds) {
  Connection camera({.path = fake, .size = Size{99, 20}, .fps = 500});
  const std::vector<io::Picture> pictures = camera.next(200);
  EXPECT_TRUE(is_ramp(pictures[0].frame, first_id));
  EXPECT_TRUE(are_ramps(pictures));
  EXPECT_TRUE(are_in_order(pictures));
  EXPECT_EQ(pictures.back().tags.index, 199);
  EXPECT_GE(pictures.back().tags.time, 190 * 90'000 / 500);
}

TEST(Aravis, ListsItsModesForOneThatItLacks) {
  EXPECT_TRUE(is_refused({.path = fake, .format = Format::nv12},
                         {"aravis:Fake_1 has no mode nv12; it has\n"
                          "  bayer_bggr8, bayer_gbrg8, bayer_grbg8, bayer_rggb8, gray, rgb24, gray16le\n"
                          "    1x1 to 2048x2048\n"
                          "    0.1 to 1000 fps at 512x512"}));
  EXPECT_TRUE(is_refused({.path = fake, .format = Format::bayer_rggb12}, {"no mode bayer_rggb12"}));
  EXPECT_TRUE(is_refused({.path = fake, .size = Size{4000, 100}}, {"no mode 4000x100"}));
  EXPECT_TRUE(is_refused({.path = fake, .fps = 2000}, {"no mode at 2000 fps"}));
  EXPECT_TRUE(is_refused({.path = fake, .fps = 2000, .controls = {{"exposure", "100"}}}, {"no mode at 2000 fps"}));
}

TEST(Aravis, SetsControlsAndThenReadsItsMode) {
  // The ramp's scale is 1 + gain + log10(exposure / 10000).
  EXPECT_TRUE(is_ramp(Connection({.path = fake, .controls = {{"gain", "1"}}}).next().frame, first_id, 2));
  const Input both{.path = fake, .controls = {{"GainRaw", "1"}, {"exposure", "1e5"}, {"TestBoolean", "on"}}};
  EXPECT_TRUE(is_ramp(Connection(both).next().frame, first_id, 3));
  const Input reshaped{.path = fake,
                       .size = Size{64, 48},
                       .controls = {{"Width", "0x20"}, {"PixelFormat", "rgb8"}, {"AcquisitionFrameRate", "100"}}};
  EXPECT_EQ(mode_of(Connection(reshaped).next()), "32x48 rgb24 at 100");
}

TEST(Aravis, ListsTheLegalControlsAndValues) {
  const auto refuses = [](const Control& control, const std::vector<std::string>& phrases) {
    return is_refused({.path = fake, .controls = {control}}, phrases);
  };
  EXPECT_TRUE(refuses({"TrigerMode", "On"}, {"did you mean 'TriggerMode'", "use exposure, gain, ", "OffsetX"}));
  EXPECT_TRUE(refuses({"TriggerSource", "Sofware"}, {"takes Line0 or Software", "did you mean 'Software'"}));
  EXPECT_TRUE(refuses({"gain", "11"}, {"a whole number from 0 to 10, not '11'"}));
  EXPECT_TRUE(refuses({"exposure", "short"}, {"a number from 10 to 10000000"}));
  EXPECT_TRUE(refuses({"TestBoolean", "maybe"}, {"on or off"}));
  EXPECT_TRUE(refuses({"SensorWidth", "100"}, {"read-only"}));
  EXPECT_TRUE(refuses({"Root", "1"}, {"unknown control 'Root'"}));
}

TEST(Aravis, RunsFromTheCommandLine) {
  const Workspace folder;
  folder.ok("framelane run aravis:Fake_1 --size 64x48 --fps 50 --control gain=1 --frames 1 -o first.raw");
  const std::string pixels = Workspace::read("first.raw");
  ASSERT_EQ(pixels.size(), 64 * 48);
  EXPECT_TRUE(is_ramp(View::of({Format::gray, {64, 48}}, pixels.data()), first_id, 2));
  EXPECT_THAT(folder.ok("framelane explain aravis:Fake_1 debayer --format BayerRG8"),
              testing::HasSubstr("512x512 bayer_rggb8"));
  EXPECT_TRUE(ends_with(folder.shell("framelane run aravis:Fake_1 --format nv12"), 2, {"it has\n  bayer_bggr8"}));
}

}  // namespace
}  // namespace framelane::test
