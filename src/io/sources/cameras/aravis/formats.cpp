#include "io/sources/cameras/aravis/formats.hpp"

#include <map>

#include "image/layout.hpp"

namespace framelane::io::aravis {

std::optional<Format> format_of(std::uint32_t code) {
  using enum Format;
  // By number, since Aravis has names for only some of them.
  // clang-format off
  static const std::map<std::uint32_t, Format> known{
      {0x01080001, gray}, {0x01100003, gray10}, {0x01100005, gray12}, {0x01100025, gray14}, {0x01100007, gray16le},
      {0x02180014, rgb24}, {0x02180015, bgr24}, {0x02200016, rgba}, {0x02200017, bgra}, {0x02300033, rgb48le},
      {0x0210001f, uyvy422}, {0x02100043, uyvy422}, {0x02100032, yuyv422}, {0x0210003b, yuyv422},
      {0x01080008, bayer_grbg8}, {0x01080009, bayer_rggb8}, {0x0108000a, bayer_gbrg8}, {0x0108000b, bayer_bggr8},
      {0x0110000c, bayer_grbg10}, {0x0110000d, bayer_rggb10}, {0x0110000e, bayer_gbrg10}, {0x0110000f, bayer_bggr10},
      {0x01100010, bayer_grbg12}, {0x01100011, bayer_rggb12}, {0x01100012, bayer_gbrg12}, {0x01100013, bayer_bggr12},
      {0x01100109, bayer_grbg14}, {0x0110010a, bayer_rggb14}, {0x0110010b, bayer_gbrg14}, {0x0110010c, bayer_bggr14},
      {0x0110002e, bayer_grbg16}, {0x0110002f, bayer_rggb16}, {0x01100030, bayer_gbrg16}, {0x01100031, bayer_bggr16},
      {0x010a0046, gray10p}, {0x010c0047, gray12p}, {0x010c0006, gray12packed},
      {0x010a0056, bayer_grbg10p}, {0x010a0058, bayer_rggb10p},
      {0x010a0054, bayer_gbrg10p}, {0x010a0052, bayer_bggr10p},
      {0x010c0057, bayer_grbg12p}, {0x010c0059, bayer_rggb12p},
      {0x010c0055, bayer_gbrg12p}, {0x010c0053, bayer_bggr12p},
      {0x010c002a, bayer_grbg12packed}, {0x010c002b, bayer_rggb12packed},
      {0x010c002c, bayer_gbrg12packed}, {0x010c002d, bayer_bggr12packed},
  };
  // clang-format on
  const auto found = known.find(code);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

Colour colour_of(Format format) {
  return layout_of(format).model == Model::yuv ? Colour{Matrix::bt601, Range::full} : Colour{};
}

bool has_whole_rows(std::uint32_t code, int width) {
  const std::uint32_t bits_a_pixel = code >> 16 & 0xffU;
  return bits_a_pixel * width % 8 == 0;
}

}  // namespace framelane::io::aravis
