// The nodes of reductions. Each strip measures its own rows, and the results are joined when all are done.

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "backend/cpu/program.hpp"

namespace framelane::cpu {
namespace {

using graph::Depth;

using Count = std::uint32_t;
using Score = double (*)(kernels::Tally low, kernels::Tally all);

template <class... Op>
Score score_of(kernels::OperatorList<Op...> /*reductions*/, std::string_view name) {
  Score found = nullptr;
  ((found = name == Op::name ? Op::score : found), ...);
  if (found == nullptr) throw std::logic_error("no reduction " + std::string(name));
  return found;
}

/// Neighbours often have one value. With several histograms they do not wait for each other's count.
template <class T>
constexpr int histograms = sizeof(T) == 1 ? 4 : 1;

template <class T>
constexpr int levels = 1 << 8 * sizeof(T);

template <class T>
void count_row(const std::uint8_t* row, int width, Count* counts) {
  const auto count = [=](int x, int histogram) {
    T value = 0;
    std::memcpy(&value, row + x * sizeof(T), sizeof(T));
    ++counts[histogram * levels<T> + value];
  };
  int x = 0;
  for (; x + histograms<T> <= width; x += histograms<T>) {
    for (int i = 0; i < histograms<T>; ++i) count(x + i, i);
  }
  for (; x < width; ++x) count(x, 0);
}

/// Picks the level from the counts of all strips, and clears them for the next frame.
template <class T>
int best_level(std::span<const Ring> strips, Score score) {
  auto* total = reinterpret_cast<Count*>(strips.front().row(0));
  for (const Ring& strip : strips) {
    auto* counts = reinterpret_cast<Count*>(strip.row(0));
    for (int i = counts == total ? levels<T> : 0; i < histograms<T> * levels<T>; ++i) {
      total[i % levels<T>] += std::exchange(counts[i], 0);
    }
  }
  const auto add = [total](kernels::Tally& tally, int level) {
    tally.count += total[level];
    tally.sum += static_cast<long long>(total[level]) * level;
  };
  kernels::Tally all{};
  for (int level = 0; level < levels<T>; ++level) add(all, level);

  kernels::Tally low{};
  int best = 0;
  double best_score = 0;
  for (int level = 0; level < levels<T>; ++level) {
    add(low, level);
    const double candidate = score(low, all);
    if (level == 0 || candidate > best_score) {
      best = level;
      best_score = candidate;
    }
  }
  std::fill_n(total, levels<T>, 0);
  return best;
}

/// Nothing reads the track of counts, so its ring has one row, to which every input row adds.
template <class T>
void lower_split(const graph::Reduce& reduce, const Wiring& wiring, Program& program) {
  const Size size = wiring.from.size;
  const Score score = score_of(kernels::Splits(), reduce.name);
  Node node{.inputs = wiring.inputs,
            .outputs = {program.add({sizeof(Count) * histograms<T> * levels<T>, size.height})},
            .reads_exactly = true};
  node.run = [size](const Place& place, int y) {
    count_row<T>(place.in().row(y), size.width, reinterpret_cast<Count*>(place.out().row(y)));
  };
  node.finish = [score, buffer = reduce.buffer](std::span<const Ring> strips, std::span<const PlaneView> buffers) {
    const int level = best_level<T>(strips, score);
    std::memcpy(buffers[buffer].data, &level, sizeof level);
  };
  program.nodes.push_back(std::move(node));
}

template <class Op>
void lower_summation(const graph::Reduce& reduce, const Wiring& wiring, Program& program) {
  using Sums = unsigned long long[Op::inputs];
  const Size size = wiring.from.size;
  Node node{.inputs = wiring.inputs, .outputs = {program.add({sizeof(Sums), size.height})}, .reads_exactly = true};
  node.run = [size, sum_row = row_functions().sum(wiring.from.depth)](const Place& place, int y) {
    Sums& sums = *reinterpret_cast<Sums*>(place.out().row(y));
    for (int i = 0; i < Op::inputs; ++i) sums[i] += sum_row(place.in(i).row(y), size.width);
  };
  node.finish = [buffer = reduce.buffer](std::span<const Ring> strips, std::span<const PlaneView> buffers) {
    Sums total{};
    for (const Ring& strip : strips) {
      Sums& sums = *reinterpret_cast<Sums*>(strip.row(0));
      for (int i = 0; i < Op::inputs; ++i) total[i] += std::exchange(sums[i], 0);
    }
    const auto params = Op::params(total);
    std::memcpy(buffers[buffer].data, &params, sizeof params);
  };
  program.nodes.push_back(std::move(node));
}

template <class... Op>
void lower_among(kernels::OperatorList<Op...> /*summations*/, const graph::Reduce& reduce, const Wiring& wiring,
                 Program& program) {
  ((reduce.name == Op::name ? lower_summation<Op>(reduce, wiring, program) : void()), ...);
}

}  // namespace

void lower(const graph::Reduce& reduce, const Wiring& wiring, Program& program) {
  if (reduce.kind == graph::Reduce::Kind::summation) return lower_among(kernels::Summations(), reduce, wiring, program);
  (wiring.from.depth == Depth::byte ? lower_split<std::uint8_t> : lower_split<std::uint16_t>)(reduce, wiring, program);
}

}  // namespace framelane::cpu
