#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/arithmetic.hpp"
#include "ops/filter.hpp"

namespace framelane::ops {
namespace {

// Larger gains would leave sums of 16-bit samples too few fraction bits.
constexpr double most_gain = 16;
constexpr double most_offset = 65535;

void check_matrix(const Arguments& arguments) {
  const auto& numbers = arguments.get<std::vector<double>>("rows");
  if (numbers.size() != 9 && numbers.size() != 12) {
    throw ArgumentError(
        "rows", fmt::format("matrix needs 9 numbers, or 12 with an offset after each row, and has {}", numbers.size()));
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool is_offset = i % (numbers.size() / 3) == 3;
    if (const double most = is_offset ? most_offset : most_gain; std::abs(numbers[i]) > most) {
      throw ArgumentError("rows", fmt::format("{} cannot be {:g}; use a number from {:g} to {:g}",
                                              is_offset ? "an offset" : "a weight", numbers[i], -most, most));
    }
  }
}

Picture matrix(const Call& call) {
  const std::span numbers = call.arguments.get<std::vector<double>>("rows");
  const std::size_t columns = numbers.size() / 3;
  Picture picture = as_rgb(call.builder, call.input);
  const Planes rgb = picture.planes;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const std::span row = numbers.subspan(channel * columns, columns);
    const std::array<Term, 3> terms{{{rgb[0], row[0]}, {rgb[1], row[1]}, {rgb[2], row[2]}}};
    picture.planes[channel] = weighted_sum(call.builder, terms, columns == 4 ? row[3] : 0, picture.encoding.bits);
  }
  return picture;
}

/// Applies a curve that maps [0, 1] to itself. Samples above the peak count as the peak.
template <class Curve>
Picture through_curve(const Call& call, Curve curve) {
  const int peak = call.input.peak();
  const graph::Stencil lookup = lookup_of(call.input.encoding.bits, [&](double x) { return peak * curve(x); });
  return filtered(call, [&](PlaneId plane) { return call.builder.make(lookup, {plane}); });
}

double srgb(double linear) { return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055; }

Picture gamma(const Call& call) {
  const std::optional<double> power = call.arguments.find<double>("gamma");
  return through_curve(call, [&](double linear) { return power ? std::pow(linear, 1 / *power) : srgb(linear); });
}

Picture invert(const Call& call) {
  const auto stencil = graph::Stencil::of<kernels::Invert>({call.input.peak()});
  return filtered(call, [&](PlaneId plane) { return call.builder.make(stencil, {plane}); });
}

}  // namespace

std::vector<Descriptor> tone_steps() {
  return {
      {.name = "matrix",
       .summary = "Mixes red, green and blue, as a camera's colour correction does",
       .details = "Weights are from -16 to 16. With 16-bit samples they have about 14 bits of fraction, so results may "
                  "be a few counts off.",
       .example = "matrix 1.6,-0.4,-0.2,-0.3,1.5,-0.2,0,-0.5,1.5",
       .parameters = {{.name = "rows",
                       .summary = "Three rows of three weights, each row with an offset in counts after it if wanted",
                       .takes = Takes::numbers,
                       .positional = true}},
       .check = check_matrix,
       .lower = matrix},
      {.name = "gamma",
       .summary = "Encodes linear light, which brightens it for a gamma above 1",
       .example = "gamma 2.2",
       .parameters = {{.name = "gamma",
                       .summary = "Each value from 0 to 1 is raised to 1/gamma, or follows sRGB's curve",
                       .takes = Takes::number,
                       .low = 0.1,
                       .high = 10,
                       .words = {"srgb"},
                       .positional = true}},
       .lower = gamma},
      {.name = "invert",
       .summary = "The negative: the highest count less each value",
       .example = "invert",
       .lower = invert},
  };
}

}  // namespace framelane::ops
