#include "image/parse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <string>

#include "framelane/error.hpp"
#include "image/layout.hpp"
#include "image/names.hpp"

namespace framelane {
namespace {

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

/// GenICam's names, and FFmpeg's where they spell out the byte order that ours imply.
std::map<std::string, Format, std::less<>> other_names() {
  using enum Format;
  std::map<std::string, Format, std::less<>> names{{"RGB8", rgb24},
                                                   {"RGB8Packed", rgb24},
                                                   {"BGR8", bgr24},
                                                   {"BGR8Packed", bgr24},
                                                   {"RGBa8", rgba},
                                                   {"RGBA8Packed", rgba},
                                                   {"BGRa8", bgra},
                                                   {"BGRA8Packed", bgra},
                                                   {"RGB16", rgb48le},
                                                   {"RGBa16", rgba64le},
                                                   {"YUV422_8", yuyv422},
                                                   {"YCbCr422_8", yuyv422},
                                                   {"YUV422Packed", uyvy422},
                                                   {"YUV422_8_UYVY", uyvy422},
                                                   {"gray8", gray},
                                                   {"gray16", gray16le},
                                                   {"YUV422_YUYV_Packed", yuyv422},
                                                   {"YCbCr422_8_CbYCrY", uyvy422}};
  for (const Format format : formats()) {
    const Layout& layout = layout_of(format);
    if (layout.packing == Packing::mipi) continue;
    const char* suffix = layout.packing == Packing::stream ? "p" : layout.packing == Packing::gige ? "Packed" : "";
    if (layout.model == Model::gray) {
      names.emplace(fmt::format("Mono{}{}", layout.bits, suffix), format);
    } else if (layout.model == Model::bayer) {
      // GenICam names a mosaic by the start of its first row.
      const char* first_row = layout.red_y == 0 ? (layout.red_x == 0 ? "RG" : "GR") : (layout.red_x == 0 ? "GB" : "BG");
      names.emplace(fmt::format("Bayer{}{}{}", first_row, layout.bits, suffix), format);
    }
    if (layout.bits > 8 && layout.packing == Packing::none && !layout.name.ends_with("le")) {
      names.emplace(fmt::format("{}le", layout.name), format);
    }
  }
  return names;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  using Limits = std::numeric_limits<std::int64_t>;
  text = without_plus(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc::result_out_of_range) return text.starts_with('-') ? Limits::min() : Limits::max();
  return value;
}

std::optional<double> parse_number(std::string_view text) {
  text = without_plus(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<Sides> parse_sides(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const std::string_view width = text.substr(0, cross);
  const std::string_view height = text.substr(cross + 1);
  const Sides sides{parse_integer(width), parse_integer(height)};
  if ((!sides.width && !width.empty()) || (!sides.height && !height.empty())) return std::nullopt;
  return sides;
}

Size parse_size(std::string_view text) {
  const std::optional<Sides> sides = parse_sides(text);
  if (!sides || !sides->width || !sides->height) {
    throw UsageError(fmt::format("{} is not a size; write WIDTHxHEIGHT, such as 1920x1080", quote(text)));
  }
  check_size(*sides->width, *sides->height);
  return {static_cast<int>(*sides->width), static_cast<int>(*sides->height)};
}

Format parse_format(std::string_view text) {
  static const std::vector<Format> inputs = formats();  // A binding may ask for every frame.
  const auto name_of = [](Format format) { return name(format); };
  if (const auto found = std::ranges::find(inputs, text, name_of); found != inputs.end()) return *found;
  static const auto others = other_names();
  if (const auto other = others.find(text); other != others.end()) return other->second;

  std::vector<std::string_view> names;
  for (const Format format : inputs) names.push_back(name(format));
  std::vector<std::string_view> spellings;
  for (const auto& [spelling, format] : others) spellings.emplace_back(spelling);
  throw UsageError(unknown_name("format", text, names, spellings));
}

}  // namespace framelane
