#pragma once

#include <cstdint>

#include "ops/builder.hpp"

namespace framelane::ops {

/// What takes the place of a box of one input: a curve around its middle, widened by the step where that is longer.
enum class Curve : std::uint8_t { none, cubic, lanczos };

/// A box that moves along one axis, where each output is the mean of the inputs under it. Input j covers `unit`
/// ticks from `j * unit` on, and the first and last go on for ever. A box of one tick picks the nearest input, one
/// of `unit` ticks interpolates linearly, and one of `step` ticks averages areas.
struct Sweep {
  int inputs = 1;
  int outputs = 1;
  std::int64_t unit = 1;
  /// The box of output i covers `width` ticks from `start + i * step` on.
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::int64_t width = 1;
  /// The last of these taps also takes the weight of all inputs after it.
  int most_taps = max_side;
  Curve curve = Curve::none;

  bool operator==(const Sweep&) const = default;
};

/// Resamples planes of one size and depth with the cheapest stage that can, or with none where nothing moves.
/// A curve may overshoot, up to what the planes can hold.
[[nodiscard]] Planes resample(Builder& builder, const Planes& planes, const Sweep& across, const Sweep& down);

}  // namespace framelane::ops
