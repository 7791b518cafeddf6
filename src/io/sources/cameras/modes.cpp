#include "io/sources/cameras/modes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "image/layout.hpp"

namespace framelane::io {
namespace {

bool is_mosaic(Format format) { return layout_of(format).model == Model::bayer; }

/// Grey holds a mosaic of its own depth and packing, and 16-bit words hold any samples of more than 8 bits.
bool holds(Format grey, Format wanted) {
  const Layout& held = layout_of(grey);
  const Layout& described = layout_of(wanted);
  if (held.model != Model::gray || described.channels.size() != 1 || held.packing != described.packing) return false;
  return held.bits == described.bits || (grey == Format::gray16le && described.bits > 8);
}

std::string rate_text(double fps) { return fmt::format("{:g}", std::round(fps * 1000) / 1000); }

}  // namespace

bool Steps::has(std::int64_t value) const {
  if (value < least || value > most) return false;
  // Unsigned, since the range may be all of 64 bits.
  return step <= 1 || (static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(least)) % step == 0;
}

std::string Sizes::text() const {
  std::string text = fmt::format("{}x{}", widths.least, heights.least);
  if (widths.least == widths.most && heights.least == heights.most) return text;
  text += fmt::format(" to {}x{}", widths.most, heights.most);
  if (widths.step > 1 || heights.step > 1) text += fmt::format(" in steps of {}x{}", widths.step, heights.step);
  return text;
}

std::string Rates::text() const {
  return least == most ? rate_text(most) : fmt::format("{} to {}", rate_text(least), rate_text(most));
}

bool is_same_rate(double a, double b) {
  // Sensors round a rate to a whole number of rows.
  constexpr double tolerance = 0.005;
  return std::abs(a - b) <= tolerance * std::max(a, b);
}

std::optional<double> credible_rate(double fps) {
  return fps >= 0.001 && fps <= 100'000 ? std::optional(fps) : std::nullopt;
}

std::optional<Format> carrier_of(Format wanted, std::span<const Format> offered) {
  if (std::ranges::find(offered, wanted) != offered.end()) return wanted;
  if (is_mosaic(wanted) && std::ranges::any_of(offered, is_mosaic)) return std::nullopt;
  std::optional<Format> shallowest;
  for (const Format format : offered) {
    if (!holds(format, wanted)) continue;
    if (!shallowest || layout_of(format).bits < layout_of(*shallowest).bits) shallowest = format;
  }
  return shallowest;
}

Format described_format(Format given, const Input& input) {
  return input.format && holds(given, *input.format) ? *input.format : given;
}

UsageError lacks_mode(std::string_view name, const Input& input, std::span<const std::string> modes) {
  std::vector<std::string> wanted;
  if (input.size) wanted.push_back(fmt::format("{}x{}", input.size->width, input.size->height));
  if (input.format) wanted.emplace_back(framelane::name(*input.format));
  if (input.motion_jpeg) wanted.emplace_back("mjpeg");
  if (input.fps) wanted.push_back(fmt::format("at {} fps", rate_text(*input.fps)));
  if (wanted.empty()) wanted.emplace_back("that framelane reads");
  return UsageError{
      fmt::format("{} has no mode {}; it has\n  {}", name, fmt::join(wanted, " "), fmt::join(modes, "\n  "))};
}

}  // namespace framelane::io
