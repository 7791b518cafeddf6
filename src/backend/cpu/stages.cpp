// The nodes of fills, stencils and reductions.

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "backend/cpu/program.hpp"

namespace framelane::cpu {
namespace {

using graph::Depth;
using graph::Rate;

/// The rows that a stencil's taps reach, before the border brings them inside the plane.
Window reach(const graph::Footprint& footprint, int y) {
  if (footprint.down == Rate::half) return {2 * y - footprint.radius_y, 2 * y + 1 + footprint.radius_y};
  const int centre = footprint.down == Rate::twice ? y / 2 : y;
  return {centre - footprint.radius_y, centre + footprint.radius_y};
}

class StencilRunner {
 public:
  StencilRunner(graph::Stencil stencil, const Wiring& wiring)
      : stencil_(std::move(stencil)), input_height_(wiring.from.size.height), width_(wiring.to.size.width) {
    const bool periodic = stencil_.footprint.period == 2;
    for (int y = 0; y < 2; ++y) {
      by_parity_[y] =
          row_functions().stencil({stencil_.name, wiring.from.depth, wiring.to.depth,
                                   periodic ? stencil_.shift_x & 1 : 0, periodic ? (y + stencil_.shift_y) & 1 : y});
    }
    if (stencil_.table) {
      const int* table = stencil_.table->data();
      std::memcpy(stencil_.params.data(), &table, sizeof table);
    }
  }

  void operator()(const Place& place, int y) const {
    std::array<const std::uint8_t*, most_stencil_rows> in{};
    std::array<std::uint8_t*, most_channels> out{};
    const Window rows = reach(stencil_.footprint, y);
    const bool at_edge = rows.first < 0 || rows.last >= input_height_;
    std::size_t count = 0;
    for (const TrackId input : place.node.inputs) {
      for (int at = rows.first; at <= rows.last; ++at) {
        in[count++] =
            place.rings[input].row(at_edge ? kernels::inside(stencil_.footprint.border, at, input_height_) : at);
      }
    }
    for (std::size_t i = 0; i < place.node.outputs.size(); ++i) out[i] = place.out(i).row(y);
    by_parity_[y % 2](params(place), in.data(), out.data(), width_);
  }

  /// What a stencil of one byte alone makes of each.
  [[nodiscard]] Curve curve() const {
    Curve bytes{};
    std::iota(bytes.begin(), bytes.end(), 0);
    Curve results{};
    const std::uint8_t* in = bytes.data();
    std::uint8_t* out = results.data();
    by_parity_[0](stencil_.params.data(), &in, &out, std::tuple_size_v<Curve>);
    return results;
  }

 private:
  [[nodiscard]] const void* params(const Place& place) const {
    if (stencil_.measured_params) return place.buffers[*stencil_.measured_params].data;
    return place.first_frame && stencil_.first_params ? stencil_.first_params->data() : stencil_.params.data();
  }

  graph::Stencil stencil_;
  int input_height_;
  int width_;
  std::array<StencilRow, 2> by_parity_{};
};

/// Whether the stencil uses a table to turn each byte into another, the same way everywhere and on every frame.
bool is_curve(const graph::Stencil& stencil, const Wiring& wiring) {
  const graph::Footprint& footprint = stencil.footprint;
  return stencil.table && !stencil.first_params && !stencil.measured_params && wiring.from == wiring.to &&
         wiring.from.depth == Depth::byte && footprint.inputs == 1 && footprint.outputs == 1 &&
         footprint.border == graph::Border::none && footprint.period == 1;
}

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
void lower_reduce(const graph::Reduce& reduce, const Wiring& wiring, Program& program) {
  const Size size = wiring.from.size;
  const Score score = score_of(kernels::Reductions(), reduce.name);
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

}  // namespace

void lower(const graph::Fill& fill, const Wiring& wiring, Program& program) {
  const auto run = [value = fill.value, plane = wiring.to](const Place& place, int y) {
    std::uint8_t* row = place.out().row(y);
    if (plane.depth == Depth::byte) {
      std::fill_n(row, plane.size.width, static_cast<std::uint8_t>(value));
    } else {
      std::fill_n(reinterpret_cast<std::uint16_t*>(row), plane.size.width, static_cast<std::uint16_t>(value));
    }
  };
  program.nodes.push_back({.outputs = wiring.outputs, .run = run});
}

void lower(const graph::Stencil& stencil, const Wiring& wiring, Program& program) {
  const graph::Footprint footprint = stencil.footprint;
  const Size from = wiring.from.size;
  const int unpaired = footprint.across == Rate::half ? from.width % 2 : 0;
  const StencilRunner runner(stencil, wiring);
  Node node{.inputs = wiring.inputs,
            .outputs = wiring.outputs,
            .margins = {footprint.border, footprint.radius_x, footprint.radius_x + unpaired, from.width,
                        8 * graph::bytes_of(wiring.from.depth)},
            .writes_exactly = ends_exactly(wiring.to.size.width),
            .window = [=](int y) { return reach(footprint, y).within(from.height); },
            .run = runner};
  node.reads_exactly = node.writes_exactly && node.margins.empty();
  if (is_curve(stencil, wiring)) {
    node.run = [curve = runner.curve(), function = row_functions().curve, from](const Place& place, int y) {
      function(curve, place.in().row(y), place.out().row(y), from.width);
    };
  }
  program.nodes.push_back(std::move(node));
  for (const TrackId output : wiring.outputs) program.tracks[output].is_mask = footprint.makes_mask;
}

void lower(const graph::Reduce& reduce, const Wiring& wiring, Program& program) {
  (wiring.from.depth == Depth::byte ? lower_reduce<std::uint8_t> : lower_reduce<std::uint16_t>)(reduce, wiring,
                                                                                                program);
}

}  // namespace framelane::cpu
