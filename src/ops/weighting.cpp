#include "ops/weighting.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace framelane::ops {
namespace {

int bordered(graph::Border border, int at, int size) {
  if (border != graph::Border::mirror || size == 1) return std::clamp(at, 0, size - 1);
  const int period = 2 * size - 2;
  const int phase = std::abs(at) % period;
  return std::min(phase, period - phase);
}

}  // namespace

std::vector<int> fixed_weights(std::span<const double> weights, int bits) {
  const double scale = std::ldexp(1.0, bits) / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<int> fixed;
  double sum = 0;
  int before = 0;
  // Rounding the running sum, and not each weight, makes them add up exactly.
  for (const double weight : weights) {
    sum += weight;
    const auto through = static_cast<int>(std::lround(sum * scale));
    fixed.push_back(through - std::exchange(before, through));
  }
  return fixed;
}

std::shared_ptr<const graph::Taps> taps_of(const Weighting& weighting, int weight_bits) {
  auto taps = std::make_shared<graph::Taps>();
  taps->count = weighting.taps();
  std::vector<double> weights;
  for (int output = 0; output < weighting.outputs; ++output) {
    const int start = weighting.first(output);
    const int first = taps->first.emplace_back(std::clamp(start, 0, weighting.inputs - taps->count));
    weights.assign(taps->count, 0);
    for (int input = start; input < start + weighting.count; ++input) {
      weights.at(bordered(weighting.border, input, weighting.inputs) - first) += weighting.weight(output, input);
    }
    std::ranges::copy(fixed_weights(weights, weight_bits), std::back_inserter(taps->weights));
  }
  return taps;
}

graph::Gather gather_of(const MakeTaps& across, const MakeTaps& down, int most_taps, graph::Depth depth) {
  const bool fine = depth == graph::Depth::word || most_taps > kernels::most_quick_taps;
  const int bits = fine ? kernels::FineResampling::weight_bits : kernels::QuickResampling::weight_bits;
  graph::Gather gather{across(bits), down(bits), fine};
  gather.overshoots = std::min(std::ranges::min(gather.across->weights), std::ranges::min(gather.down->weights)) < 0;
  return gather;
}

}  // namespace framelane::ops
