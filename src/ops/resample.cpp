#include "ops/resample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "ops/weighting.hpp"

namespace framelane::ops {
namespace {

using kernels::Blend;

/// From this many rows to an output on, a plane loses its height first. Whole rows are summed in vectors, which
/// leaves few for the scattered reads across. With the extra rounding the result is still within one level of exact.
constexpr int steep_taps = 4;

Sweep still(int size) { return {.inputs = size, .outputs = size}; }

std::int64_t box_start(const Sweep& sweep, int output) { return sweep.start + output * sweep.step; }

/// How many ticks of an output's box lie before `input`, were the plane endless.
std::int64_t ticks_before(const Sweep& sweep, int output, int input) {
  return std::clamp<std::int64_t>(input * sweep.unit - box_start(sweep, output), 0, sweep.width);
}

/// The weights of inputs `first` and `first + 1`, if they alone are under the box, in whole sixteenths.
std::optional<Blend> blend_of(const Sweep& sweep, int output, int first) {
  const std::int64_t share = 16 * ticks_before(sweep, output, first + 1);
  const bool alone = ticks_before(sweep, output, first) == 0 && ticks_before(sweep, output, first + 2) == sweep.width;
  if (!alone || share % sweep.width != 0) return std::nullopt;
  const auto weight = static_cast<int>(share / sweep.width);
  return Blend{{weight, 16 - weight}};
}

bool stands_still(const Sweep& sweep) {
  const bool starts_on_first = ticks_before(sweep, 0, 0) == 0 && ticks_before(sweep, 0, 1) == sweep.width;
  return sweep.outputs == sweep.inputs && sweep.step == sweep.unit && starts_on_first;
}

bool is_curved(const Sweep& sweep) { return sweep.curve != Curve::none && !stands_still(sweep); }

std::optional<std::array<Blend, 2>> as_doubling(const Sweep& sweep) {
  if (2 * sweep.step != sweep.unit || (sweep.outputs + 1) / 2 != sweep.inputs) return std::nullopt;
  const std::optional<Blend> even = blend_of(sweep, 0, -1);
  const std::optional<Blend> odd = blend_of(sweep, 1, 0);
  if (!even || !odd) return std::nullopt;
  return std::array{*even, *odd};
}

std::optional<Blend> as_halving(const Sweep& sweep) {
  if (sweep.step != 2 * sweep.unit || sweep.outputs != (sweep.inputs + 1) / 2) return std::nullopt;
  return blend_of(sweep, 0, 0);
}

std::optional<graph::Stencil> as_octave(const Sweep& across, const Sweep& down) {
  using graph::Stencil;
  if (is_curved(across) || is_curved(down)) return std::nullopt;
  if (const auto x = as_doubling(across)) {
    if (stands_still(down)) return Stencil::of<kernels::DoubleWidth>({{x->front(), x->back()}});
    if (const auto y = as_doubling(down)) {
      return Stencil::of<kernels::Double>({{x->front(), x->back()}, {y->front(), y->back()}});
    }
  } else if (const auto blend = as_halving(across)) {
    if (stands_still(down)) return Stencil::of<kernels::HalveWidth>({*blend});
    const auto y = as_halving(down);
    if (y && y->weights[0] == 8 && blend->weights[0] == 8) return Stencil::of<kernels::Halve>();
  } else if (stands_still(across)) {
    if (const auto y = as_doubling(down)) return Stencil::of<kernels::DoubleHeight>({{y->front(), y->back()}});
    if (const auto y = as_halving(down)) return Stencil::of<kernels::HalveHeight>({*y});
  }
  return std::nullopt;
}

struct Reach {
  int first = 0;
  int last = 0;
};

Reach reach_of(const Sweep& sweep, int output) {
  const auto input_at = [&](std::int64_t tick) {
    return static_cast<int>(std::clamp<std::int64_t>(tick / sweep.unit, 0, sweep.inputs - 1));
  };
  const int first = input_at(box_start(sweep, output));
  return {first, std::min(input_at(box_start(sweep, output) + sweep.width - 1), first + sweep.most_taps - 1)};
}

/// OpenCV's two: Keys's cubic with a = -0.75, and Lanczos's with four lobes.
double cubic(double x) {
  return x < 1 ? (1.25 * x - 2.25) * x * x + 1 : x < 2 ? -0.75 * (x - 1) * (x - 2) * (x - 2) : 0;
}

double lanczos(double x) {
  const double angle = std::numbers::pi * x;
  return x < 1e-9 ? 1 : x < 4 ? 4 * std::sin(angle) * std::sin(angle / 4) / (angle * angle) : 0;
}

Weighting weighting_of(const Sweep& sweep) {
  const auto unit = static_cast<double>(sweep.unit);
  const double widening = std::max(static_cast<double>(sweep.step) / unit, 1.0);
  const double reach = (sweep.curve == Curve::cubic ? 2 : 4) * widening;
  const auto middle = [=](int output) { return static_cast<double>(box_start(sweep, output)) / unit; };
  return {.inputs = sweep.inputs,
          .outputs = sweep.outputs,
          .count = static_cast<int>(std::ceil(2 * reach)),
          .first = [=](int output) { return static_cast<int>(std::floor(middle(output) - reach)) + 1; },
          .weight = [=, curve = sweep.curve == Curve::cubic ? cubic : lanczos](
                        int output, int input) { return curve(std::abs(input - middle(output)) / widening); }};
}

int tap_count(const Sweep& sweep) {
  if (is_curved(sweep)) return weighting_of(sweep).taps();
  int count = 1;
  for (int output = 0; output < sweep.outputs; ++output) {
    const Reach reach = reach_of(sweep, output);
    count = std::max(count, reach.last - reach.first + 1);
  }
  return count;
}

std::shared_ptr<const graph::Taps> taps_of(const Sweep& sweep, int weight_bits) {
  if (is_curved(sweep)) return taps_of(weighting_of(sweep), weight_bits);
  const int count = tap_count(sweep);
  const std::int64_t whole = std::int64_t{1} << weight_bits;
  auto taps = std::make_shared<graph::Taps>();
  taps->count = count;
  for (int output = 0; output < sweep.outputs; ++output) {
    const Reach reach = reach_of(sweep, output);
    // Rounding the running sum, and not each weight, makes the weights add up exactly.
    const auto weight_before = [&](int input) -> std::int64_t {
      if (input <= reach.first) return 0;
      if (input > reach.last) return whole;
      return (whole * ticks_before(sweep, output, input) + sweep.width / 2) / sweep.width;
    };
    const int first = taps->first.emplace_back(std::min(reach.first, sweep.inputs - count));
    for (int input = first; input < first + count; ++input) {
      taps->weights.push_back(static_cast<int>(weight_before(input + 1) - weight_before(input)));
    }
  }
  return taps;
}

graph::Gather as_gather(const Sweep& across, const Sweep& down, Depth depth) {
  return gather_of([&](int bits) { return taps_of(across, bits); }, [&](int bits) { return taps_of(down, bits); },
                   std::max(tap_count(across), tap_count(down)), depth);
}

}  // namespace

Planes resample(Builder& builder, const Planes& planes, const Sweep& across, const Sweep& down) {
  if (stands_still(across) && stands_still(down)) return planes;
  if (down.step > down.unit && tap_count(down) >= steep_taps && !stands_still(across)) {
    return resample(builder, resample(builder, planes, still(across.inputs), down), across, still(down.outputs));
  }
  const graph::Plane output{{across.outputs, down.outputs}, builder.plane(planes.front()).depth};
  const std::optional<graph::Stencil> octave = as_octave(across, down);
  const graph::Stage::Work work = octave ? graph::Stage::Work(*octave) : as_gather(across, down, output.depth);
  return each_plane(planes, [&](PlaneId plane) {
    const std::optional<int> constant = builder.constant(plane);
    return constant ? builder.make(graph::Fill{*constant}, {}, output) : builder.make(work, {plane}, output);
  });
}

}  // namespace framelane::ops
