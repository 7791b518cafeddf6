#include "image/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "framelane/error.hpp"

namespace framelane {
namespace {

Layout grey(std::string_view name, int bits) { return {.name = name, .bits = bits, .channels = {{}}}; }

Layout packed_rgb(std::string_view name, int bits, std::initializer_list<int> offsets, bool has_alpha = false) {
  Layout layout{.name = name, .model = Model::rgb, .bits = bits, .has_alpha = has_alpha};
  for (const int offset : offsets) layout.channels.push_back({0, offset, static_cast<int>(offsets.size())});
  return layout;
}

enum class Sampling : std::uint8_t { s420, s422, s444 };

Layout yuv(std::string_view name, int bits, Sampling sampling, std::vector<ChannelLayout> channels, int shift = 0) {
  return {.name = name,
          .model = Model::yuv,
          .bits = bits,
          .channels = std::move(channels),
          .half_width = sampling != Sampling::s444,
          .half_height = sampling == Sampling::s420,
          .shift = shift};
}

Layout bayer(std::string_view name, int bits) {
  const auto red = static_cast<int>(name.substr(name.find('_') + 1).find('r'));
  return {.name = name, .model = Model::bayer, .bits = bits, .channels = {{}}, .red_x = red % 2, .red_y = red / 2};
}

Layout packed(Packing packing, Layout layout) {
  layout.packing = packing;
  return layout;
}

Layout holding(Numbers numbers, Layout layout) {
  layout.numbers = numbers;
  return layout;
}

Layout planar_rgb(std::string_view name, int bits) {
  return {.name = name, .model = Model::rgb, .bits = bits, .channels = {{0}, {1}, {2}}};
}

const std::map<Format, Layout>& layouts() {
  using enum Format;
  using enum Sampling;
  static const std::vector<ChannelLayout> planar{{0}, {1}, {2}};
  static const std::vector<ChannelLayout> paired_chroma{{0}, {1, 0, 2}, {1, 1, 2}};
  static const std::map<Format, Layout> all{
      {gray, grey("gray", 8)},
      {gray10, grey("gray10", 10)},
      {gray12, grey("gray12", 12)},
      {gray14, grey("gray14", 14)},
      {gray16le, grey("gray16le", 16)},
      {rgb24, packed_rgb("rgb24", 8, {0, 1, 2})},
      {bgr24, packed_rgb("bgr24", 8, {2, 1, 0})},
      {rgb0, packed_rgb("rgb0", 8, {0, 1, 2, 3})},
      {bgr0, packed_rgb("bgr0", 8, {2, 1, 0, 3})},
      {rgba, packed_rgb("rgba", 8, {0, 1, 2, 3}, true)},
      {bgra, packed_rgb("bgra", 8, {2, 1, 0, 3}, true)},
      {gbrp, {.name = "gbrp", .model = Model::rgb, .channels = {{2}, {0}, {1}}}},
      {rgb48le, packed_rgb("rgb48le", 16, {0, 1, 2})},
      {rgba64le, packed_rgb("rgba64le", 16, {0, 1, 2, 3}, true)},
      {nv12, yuv("nv12", 8, s420, paired_chroma)},
      {yuv420p, yuv("yuv420p", 8, s420, planar)},
      {yuv422p, yuv("yuv422p", 8, s422, planar)},
      {yuv444p, yuv("yuv444p", 8, s444, planar)},
      {yuyv422, yuv("yuyv422", 8, s422, {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}})},
      {uyvy422, yuv("uyvy422", 8, s422, {{0, 1, 2}, {0, 0, 4}, {0, 2, 4}})},
      {p010le, yuv("p010le", 10, s420, paired_chroma, 6)},
      {yuv420p10le, yuv("yuv420p10le", 10, s420, planar)},
      {yuv422p10le, yuv("yuv422p10le", 10, s422, planar)},
      {yuv444p10le, yuv("yuv444p10le", 10, s444, planar)},
      {bayer_rggb8, bayer("bayer_rggb8", 8)},
      {bayer_grbg8, bayer("bayer_grbg8", 8)},
      {bayer_gbrg8, bayer("bayer_gbrg8", 8)},
      {bayer_bggr8, bayer("bayer_bggr8", 8)},
      {bayer_rggb10, bayer("bayer_rggb10", 10)},
      {bayer_grbg10, bayer("bayer_grbg10", 10)},
      {bayer_gbrg10, bayer("bayer_gbrg10", 10)},
      {bayer_bggr10, bayer("bayer_bggr10", 10)},
      {bayer_rggb12, bayer("bayer_rggb12", 12)},
      {bayer_grbg12, bayer("bayer_grbg12", 12)},
      {bayer_gbrg12, bayer("bayer_gbrg12", 12)},
      {bayer_bggr12, bayer("bayer_bggr12", 12)},
      {bayer_rggb14, bayer("bayer_rggb14", 14)},
      {bayer_grbg14, bayer("bayer_grbg14", 14)},
      {bayer_gbrg14, bayer("bayer_gbrg14", 14)},
      {bayer_bggr14, bayer("bayer_bggr14", 14)},
      {bayer_rggb16, bayer("bayer_rggb16", 16)},
      {bayer_grbg16, bayer("bayer_grbg16", 16)},
      {bayer_gbrg16, bayer("bayer_gbrg16", 16)},
      {bayer_bggr16, bayer("bayer_bggr16", 16)},
      {gray10p, packed(Packing::stream, grey("gray10p", 10))},
      {bayer_rggb10p, packed(Packing::stream, bayer("bayer_rggb10p", 10))},
      {bayer_grbg10p, packed(Packing::stream, bayer("bayer_grbg10p", 10))},
      {bayer_gbrg10p, packed(Packing::stream, bayer("bayer_gbrg10p", 10))},
      {bayer_bggr10p, packed(Packing::stream, bayer("bayer_bggr10p", 10))},
      {gray12p, packed(Packing::stream, grey("gray12p", 12))},
      {bayer_rggb12p, packed(Packing::stream, bayer("bayer_rggb12p", 12))},
      {bayer_grbg12p, packed(Packing::stream, bayer("bayer_grbg12p", 12))},
      {bayer_gbrg12p, packed(Packing::stream, bayer("bayer_gbrg12p", 12))},
      {bayer_bggr12p, packed(Packing::stream, bayer("bayer_bggr12p", 12))},
      {gray12packed, packed(Packing::gige, grey("gray12packed", 12))},
      {bayer_rggb12packed, packed(Packing::gige, bayer("bayer_rggb12packed", 12))},
      {bayer_grbg12packed, packed(Packing::gige, bayer("bayer_grbg12packed", 12))},
      {bayer_gbrg12packed, packed(Packing::gige, bayer("bayer_gbrg12packed", 12))},
      {bayer_bggr12packed, packed(Packing::gige, bayer("bayer_bggr12packed", 12))},
      {gray10mipi, packed(Packing::mipi, grey("gray10mipi", 10))},
      {bayer_rggb10mipi, packed(Packing::mipi, bayer("bayer_rggb10mipi", 10))},
      {bayer_grbg10mipi, packed(Packing::mipi, bayer("bayer_grbg10mipi", 10))},
      {bayer_gbrg10mipi, packed(Packing::mipi, bayer("bayer_gbrg10mipi", 10))},
      {bayer_bggr10mipi, packed(Packing::mipi, bayer("bayer_bggr10mipi", 10))},
      {gray12mipi, packed(Packing::mipi, grey("gray12mipi", 12))},
      {bayer_rggb12mipi, packed(Packing::mipi, bayer("bayer_rggb12mipi", 12))},
      {bayer_grbg12mipi, packed(Packing::mipi, bayer("bayer_grbg12mipi", 12))},
      {bayer_gbrg12mipi, packed(Packing::mipi, bayer("bayer_gbrg12mipi", 12))},
      {bayer_bggr12mipi, packed(Packing::mipi, bayer("bayer_bggr12mipi", 12))},
      {grays16, holding(Numbers::signed_counts, grey("grays16", 16))},
      {rgbs16, holding(Numbers::signed_counts, packed_rgb("rgbs16", 16, {0, 1, 2}))},
      {grayf16, holding(Numbers::floats, grey("grayf16", 16))},
      {rgbpf16, holding(Numbers::floats, planar_rgb("rgbpf16", 16))},
      {grayf32, holding(Numbers::floats, grey("grayf32", 32))},
      {rgbpf32, holding(Numbers::floats, planar_rgb("rgbpf32", 32))},
  };
  return all;
}

}  // namespace

Size Layout::channel_size(std::size_t channel, Size frame) const {
  if (channel == 0) return frame;
  return {half_width ? (frame.width + 1) / 2 : frame.width, half_height ? (frame.height + 1) / 2 : frame.height};
}

const Layout& layout_of(Format format) { return layouts().at(format); }

std::array<std::ptrdiff_t, 3> plane_strides(const FrameType& type, std::ptrdiff_t first) {
  std::array<std::ptrdiff_t, 3> strides{};
  const FrameType one_cell{type.format, {2, 2}};
  for (int plane = 0; plane < plane_count(type.format); ++plane) {
    const auto narrower = static_cast<int>(plane_shape(one_cell, 0).row_bytes / plane_shape(one_cell, plane).row_bytes);
    const auto row_bytes = static_cast<std::ptrdiff_t>(plane_shape(type, plane).row_bytes);
    strides[plane] = first != 0 && plane == 0 ? first : std::max((first + narrower - 1) / narrower, row_bytes);
  }
  return strides;
}

Format planar(Format format) {
  return format == Format::nv12 ? Format::yuv420p : format == Format::p010le ? Format::yuv420p10le : format;
}

Format unpacked(Format format) {
  const Layout& own = layout_of(format);
  if (own.packing == Packing::none) return format;
  return std::ranges::find_if(layouts(),
                              [&](const auto& entry) {
                                const Layout& other = entry.second;
                                return other.model == own.model && other.bits == own.bits && other.red_x == own.red_x &&
                                       other.red_y == own.red_y;
                              })
      ->first;
}

Colour resolved(Colour colour, Size size) {
  if (colour.matrix == Matrix::unspecified && colour.transfer != Transfer::sdr) colour.matrix = Matrix::bt2020;
  if (colour.matrix == Matrix::unspecified) colour.matrix = size.height > 576 ? Matrix::bt709 : Matrix::bt601;
  if (colour.range == Range::unspecified) colour.range = Range::limited;
  return colour;
}

void check_size(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1) throw UsageError(fmt::format("a frame of {}x{} has no pixels", width, height));
  if (width > max_side || height > max_side) {
    throw UsageError(fmt::format("{}x{} is past the limit of {} pixels a side", width, height, max_side));
  }
  if (width * height > max_pixels) {
    throw UsageError(
        fmt::format("{}x{} is past the limit of {} million pixels a frame", width, height, max_pixels / 1'000'000));
  }
}

std::vector<Format> formats() {
  std::vector<Format> all;
  for (const auto& [format, layout] : layouts()) {
    if (layout.numbers == Numbers::counts) all.push_back(format);
  }
  return all;
}

std::string_view name(Format format) { return layout_of(format).name; }

std::string name(const FrameType& type) {
  return fmt::format("{}x{} {}", type.size.width, type.size.height, name(type.format));
}

int plane_count(Format format) {
  return std::ranges::max(layout_of(format).channels, {}, &ChannelLayout::plane).plane + 1;
}

PlaneShape plane_shape(const FrameType& type, int plane) {
  const Layout& layout = layout_of(type.format);
  if (layout.packing != Packing::none) {
    const std::size_t group = 8 / (layout.bits - 8);
    return {(type.size.width + group - 1) / group * (group + 1), type.size.height};
  }
  PlaneShape shape;
  for (std::size_t channel = 0; channel < layout.channels.size(); ++channel) {
    if (layout.channels[channel].plane != plane) continue;
    const Size size = layout.channel_size(channel, type.size);
    const auto samples = static_cast<std::size_t>(size.width) * layout.channels[channel].step;
    shape = {std::max(shape.row_bytes, samples * layout.sample_bytes()), size.height};
  }
  return shape;
}

std::size_t packed_bytes(const FrameType& type) {
  std::size_t bytes = 0;
  for (int plane = 0; plane < plane_count(type.format); ++plane) {
    const PlaneShape shape = plane_shape(type, plane);
    bytes += shape.row_bytes * shape.rows;
  }
  return bytes;
}

}  // namespace framelane
