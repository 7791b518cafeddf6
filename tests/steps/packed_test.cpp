#include <fmt/format.h>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Packed = StepTest;
using Bytes = std::vector<std::uint8_t>;
using enum Format;

std::string convert_to(Format format) { return fmt::format("convert {}", name(format)); }

TEST_P(Packed, HasTheBytesOfEachStandard) {
  const std::vector<std::uint16_t> twelves{0xabc, 0x123};
  const std::vector<std::uint16_t> tens{0x2bc, 0x123, 0x3ff, 0x001};
  for (const auto& [format, samples, bytes] : {std::tuple{gray12p, twelves, Bytes{0xbc, 0x3a, 0x12}},
                                               {bayer_rggb12packed, twelves, {0xab, 0x3c, 0x12}},
                                               {bayer_bggr12mipi, twelves, {0xab, 0x12, 0x3c}},
                                               {bayer_grbg10p, tens, {0xbc, 0x8e, 0xf4, 0x7f, 0x00}},
                                               {gray10mipi, tens, {0xaf, 0x48, 0xff, 0x00, 0x7c}}}) {
    const Size size{static_cast<int>(samples.size()), 1};
    const View words = View::of({unpacked(format), size}, samples.data());
    EXPECT_EQ(bytes_of(run(convert_to(format), words)), bytes) << format;
    EXPECT_TRUE(same_pixels(run(convert_to(unpacked(format)), View::of({format, size}, bytes.data())), words));
  }
}

TEST_P(Packed, UnpacksAndPacksRowsOfAnyWidthAtAnyAddress) {
  for (const Format format : {gray10p, gray12p, gray12packed, gray10mipi, gray12mipi}) {
    for (const Size size : all_sizes) {
      const Frame words = random_frame({unpacked(format), size});
      const Frame bytes = packed(words, format);
      const GuardedFrame awkward(bytes, {.misalignment = 1, .padding = 2, .bottom_up = true});
      EXPECT_TRUE(same_pixels(run(convert_to(unpacked(format)), bytes), words));
      EXPECT_TRUE(same_pixels(run(convert_to(unpacked(format)), awkward.view()), words));
      EXPECT_TRUE(same_pixels(run(convert_to(format), words), bytes));
    }
  }
}

TEST_P(Packed, StepsSeeTheSamplesAndGiveWords) {
  for (const auto& [format, text] : {std::pair{bayer_gbrg12p, "debayer"}, {gray10mipi, "resize 100x20"}}) {
    const Frame words = random_frame({unpacked(format), {281, 37}});
    EXPECT_TRUE(same_pixels(run(text, packed(words, format)), run(text, words))) << text;
  }
}

TEST(PackedFormats, HaveGenICamsNames) {
  EXPECT_EQ(parse_format("Mono10p"), gray10p);
  EXPECT_EQ(parse_format("Mono12Packed"), gray12packed);
  EXPECT_EQ(parse_format("BayerRG12p"), bayer_rggb12p);
  EXPECT_EQ(parse_format("BayerGB12Packed"), bayer_gbrg12packed);
}

FRAMELANE_ON_EACH_DEVICE(Packed);

}  // namespace
}  // namespace framelane::test
