#include "ops/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "ops/picture.hpp"

namespace framelane::ops {
namespace {

using Fixed = std::int64_t;

/// The weights in units of 2^-bits. Those of R, G and B keep their sum, so that grey stays grey and white white.
std::vector<Fixed> rounded_weights(std::span<const Term> terms, int bits) {
  std::vector<Fixed> weights;
  std::vector<double> errors;
  double lost = 0;
  for (const Term& term : terms) {
    const double exact = std::ldexp(term.weight, bits);
    weights.push_back(std::llround(exact));
    errors.push_back(exact - static_cast<double>(weights.back()));
    lost += errors.back();
  }
  if (std::abs(lost) > 0.5 && std::ranges::all_of(terms, [](const Term& term) { return term.zero == 0; })) {
    const auto worst = lost > 0 ? std::ranges::max_element(errors) : std::ranges::min_element(errors);
    weights[worst - errors.begin()] += lost > 0 ? 1 : -1;
  }
  return weights;
}

Planes planes_of(std::span<const Term> terms) {
  Planes planes;
  for (const Term& term : terms) planes.push_back(term.plane);
  return planes;
}

/// With the most fraction bits that cannot overflow, even on samples above their declared depth.
template <class Op>
graph::Stencil affine(std::span<const Term> terms, double offset, int top, int peak) {
  for (int bits = 30; bits > 0; --bits) {
    const std::vector<Fixed> weights = rounded_weights(terms, bits);
    Fixed constant = std::llround(std::ldexp(offset + 0.5, bits));
    Fixed rise = 0;
    Fixed fall = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      constant -= weights[i] * terms[i].zero;
      (weights[i] > 0 ? rise : fall) += std::abs(weights[i]) * top;
    }
    if (std::max({rise, fall, constant + rise, fall - constant}) > INT32_MAX) continue;

    typename Op::Params params{{}, static_cast<int>(constant), bits, peak};
    std::ranges::transform(weights, params.weights, [](Fixed weight) { return static_cast<int>(weight); });
    return graph::Stencil::of<Op>(params);
  }
  throw std::logic_error("weights too large for 32 bits");
}

/// In 256ths, for a sum that adds `rise` at most. Full-range chroma reaches 255.5, which has to round down.
int rounding_offset(int offset, int rise) { return std::min(offset * 256 + 128, 0xffff - rise); }

}  // namespace

PlaneId weighted_sum(Builder& builder, std::span<const Term> terms, double offset, int bits) {
  std::vector<Term> used(terms.begin(), terms.end());
  std::erase_if(used, [](const Term& term) { return term.weight == 0; });
  const graph::Plane input = builder.plane((used.empty() ? terms : used).front().plane);
  const graph::Plane output{input.size, depth_of(bits)};
  const int top = top_of(input.depth);
  const int peak = peak_of(bits);

  if (used.empty()) {
    return builder.make(graph::Fill{std::clamp(static_cast<int>(std::lround(offset)), 0, peak)}, {}, output);
  }
  if (used.size() > 1) {
    return builder.make(affine<kernels::Combine>(terms, offset, top, peak), planes_of(terms), output);
  }
  if (used[0].weight == 1 && used[0].zero == offset && input == output) return used[0].plane;
  return builder.make(affine<kernels::Scale>(used, offset, top, peak), planes_of(used), output);
}

PlaneId quick_weighted_sum(Builder& builder, std::span<const Term> terms, int offset) {
  kernels::Mix::Params params{};
  const std::vector<Fixed> weights = rounded_weights(terms, 8);
  int rise = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    params.weights[i] = static_cast<int>(weights[i]);
    rise += std::max(params.weights[i], 0) * 0xff;
  }
  params.offset = rounding_offset(offset, rise);
  return builder.make(graph::Stencil::of<kernels::Mix>(params), planes_of(terms));
}

PlaneId fine_weighted_sum(Builder& builder, std::span<const Term> terms, int offset) {
  constexpr int half_way = 0x8000;
  kernels::FineMix::Params params{.coarse = {}, .sixty_fourths = {{}, half_way}};
  const std::vector<Fixed> weights = rounded_weights(terms, 14);
  Fixed rise = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    params.coarse.weights[i] = static_cast<int>((weights[i] + 32) >> 6);
    params.sixty_fourths.weights[i] = static_cast<int>(weights[i]) - 64 * params.coarse.weights[i];
    rise += std::max<Fixed>(weights[i], 0) * 0xff;
  }
  params.coarse.offset = rounding_offset(offset, static_cast<int>(rise >> 6)) - (half_way >> 6);
  return builder.make(graph::Stencil::of<kernels::FineMix>(params), planes_of(terms));
}

PlaneId limited(Builder& builder, PlaneId plane, int bits) {
  if (peak_of(bits) == top_of(depth_of(bits))) return plane;
  const PlaneId peak = builder.make(graph::Fill{peak_of(bits)}, {}, builder.plane(plane));
  return builder.make(graph::Stencil::of<kernels::Minimum>(), {plane, peak});
}

PlaneId with_bits(Builder& builder, PlaneId plane, int from, int to) {
  const Term term{plane, static_cast<double>(peak_of(to)) / peak_of(from)};
  return weighted_sum(builder, {&term, 1}, 0, to);
}

graph::Stencil lookup_of(int bits, const std::function<double(double)>& curve) {
  const int peak = peak_of(bits);
  std::vector<int> table(top_of(depth_of(bits)) + 1);
  for (int count = 0; count < std::ssize(table); ++count) {
    table[count] = count > peak ? table[peak] : static_cast<int>(std::lround(curve(1.0 * count / peak)));
  }
  auto lookup = graph::Stencil::of<kernels::Lookup>();
  lookup.table = std::make_shared<const std::vector<int>>(std::move(table));
  return lookup;
}

}  // namespace framelane::ops
