#pragma once

#include <functional>
#include <span>

#include "graph/graph.hpp"

/// From filters with real weights to the integer taps of a gather.
namespace framelane::ops {

/// In units of 2^-bits, scaled so that they add up to exactly one.
[[nodiscard]] std::vector<int> fixed_weights(std::span<const double> weights, int bits);

/// A filter along one axis. Output i weighs `count` inputs from `first(i)` on, of which some may lie past the edge.
struct Weighting {
  int inputs = 1;
  int outputs = 1;
  int count = 1;
  graph::Border border = graph::Border::repeat;
  std::function<int(int output)> first = [](int output) { return output; };
  std::function<double(int output, int input)> weight = [](int, int) { return 1.0; };

  /// Once those past the edge are counted with the inputs that stand for them.
  [[nodiscard]] int taps() const { return std::min(count, inputs); }
};

[[nodiscard]] std::shared_ptr<const graph::Taps> taps_of(const Weighting& weighting, int weight_bits);

/// A gather of taps that `across` and `down` make for a number of weight bits. `most_taps` is that of the longer.
using MakeTaps = std::function<std::shared_ptr<const graph::Taps>(int weight_bits)>;
[[nodiscard]] graph::Gather gather_of(const MakeTaps& across, const MakeTaps& down, int most_taps, graph::Depth depth);

}  // namespace framelane::ops
