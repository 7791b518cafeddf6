// The nodes of fills, stencils, folds and reductions.

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "backend/cpu/program.hpp"

namespace framelane::cpu {
namespace {

using graph::Border;
using graph::Depth;
using graph::Rate;

template <class T>
void extend(T* row, int width, Border border, int left, int right) {
  if (border == Border::mirror) {
    for (int x = -left; x < 0; ++x) row[x] = row[kernels::inside(border, x, width)];
    for (int x = width; x < width + right; ++x) row[x] = row[kernels::inside(border, x, width)];
  } else {
    std::fill_n(row - left, left, row[0]);
    std::fill_n(row + width, right, row[width - 1]);
  }
}

/// What a node needs on either side of a ring's rows. It writes that anew each time, as another may want another.
struct Margins {
  graph::Plane plane;
  Border border = Border::none;
  int left = 0;
  int right = 0;

  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(std::max(left, right)) * graph::bytes_of(plane.depth);
  }

  void fill(std::uint8_t* row) const {
    if (left == 0 && right == 0) return;
    if (plane.depth == Depth::byte) {
      extend(row, plane.size.width, border, left, right);
    } else {
      extend(reinterpret_cast<std::uint16_t*>(row), plane.size.width, border, left, right);
    }
  }
};

/// The rows that a stencil's taps reach, before the border brings them inside the plane.
Window reach(const graph::Footprint& footprint, int y) {
  if (footprint.down == Rate::half) return {2 * y - footprint.radius_y, 2 * y + 1 + footprint.radius_y};
  const int centre = footprint.down == Rate::twice ? y / 2 : y;
  return {centre - footprint.radius_y, centre + footprint.radius_y};
}

Window clipped(Window window, int height) { return {std::max(window.first, 0), std::min(window.last, height - 1)}; }

class StencilRunner {
 public:
  StencilRunner(graph::Stencil stencil, const Wiring& wiring, const Margins& margins)
      : stencil_(std::move(stencil)), margins_(margins), width_(wiring.to.size.width) {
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
    std::size_t count = 0;
    for (std::size_t i = 0; i < place.node.inputs.size(); ++i) {
      for (int at = rows.first; at <= rows.last; ++at) {
        std::uint8_t* row = place.in(i).row(kernels::inside(margins_.border, at, margins_.plane.size.height));
        margins_.fill(row);
        in[count++] = row;
      }
    }
    for (std::size_t i = 0; i < place.node.outputs.size(); ++i) out[i] = place.out(i).row(y);
    by_parity_[y % 2](params(place), in.data(), out.data(), width_);
  }

 private:
  [[nodiscard]] const void* params(const Place& place) const {
    if (stencil_.measured_params) return place.buffers[*stencil_.measured_params].data;
    return place.first_frame && stencil_.first_params ? stencil_.first_params->data() : stencil_.params.data();
  }

  graph::Stencil stencil_;
  Margins margins_;
  int width_;
  std::array<StencilRow, 2> by_parity_{};
};

/// The extreme of the pixels at a few offsets, which rise. One past the edge stands for the edge.
Node fold_node(const graph::Fold& fold, const std::vector<int>& offsets, const graph::Plane& plane) {
  const FoldRow function = row_functions().fold(plane.depth, fold.extreme, static_cast<int>(offsets.size()));
  const Size size = plane.size;
  Node node{.writes_exactly = ends_exactly(size.width)};
  if (fold.axis == graph::Axis::across) {
    const Margins margins{plane, Border::repeat, -offsets.front(), offsets.back()};
    node.margin = margins.bytes();
    node.run = [=](const Place& place, int y) {
      std::uint8_t* row = place.in().row(y);
      margins.fill(row);
      std::array<const std::uint8_t*, most_fold_rows> in{};
      for (std::size_t i = 0; i < offsets.size(); ++i) {
        in[i] = row + std::ptrdiff_t{offsets[i]} * graph::bytes_of(margins.plane.depth);
      }
      function(in.data(), place.out().row(y), size.width);
    };
  } else {
    node.reads_exactly = node.writes_exactly;
    node.window = [=](int y) { return clipped({y + offsets.front(), y + offsets.back()}, size.height); };
    node.run = [=](const Place& place, int y) {
      std::array<const std::uint8_t*, most_fold_rows> in{};
      for (std::size_t i = 0; i < offsets.size(); ++i) {
        in[i] = place.in().row(std::clamp(y + offsets[i], 0, size.height - 1));
      }
      function(in.data(), place.out().row(y), size.width);
    };
  }
  return node;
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
  auto* total = reinterpret_cast<Count*>(strips.front().data);
  for (const Ring& strip : strips) {
    auto* counts = reinterpret_cast<Count*>(strip.data);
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
    count_row<T>(place.in().row(y), size.width, reinterpret_cast<Count*>(place.out().data));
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
  const Margins margins{wiring.from, footprint.border, footprint.radius_x, footprint.radius_x + unpaired};
  const bool exact = ends_exactly(wiring.to.size.width);
  program.nodes.push_back({.inputs = wiring.inputs,
                           .outputs = wiring.outputs,
                           .margin = margins.bytes(),
                           .reads_exactly = exact && margins.bytes() == 0,
                           .writes_exactly = exact,
                           .window = [=](int y) { return clipped(reach(footprint, y), from.height); },
                           .run = StencilRunner(stencil, wiring, margins)});
}

/// Each node takes the extreme of a few results of the one before, so the work grows with the length's logarithm.
void lower(const graph::Fold& fold, const Wiring& wiring, Program& program) {
  constexpr int growth = 5;
  const graph::Plane& plane = wiring.from;
  const int extent = fold.axis == graph::Axis::across ? plane.size.width : plane.size.height;
  int before = std::min(fold.before, extent - 1);
  int after = std::min(fold.after, extent - 1);
  const int length = before + 1 + after;

  TrackId input = wiring.inputs.front();
  for (int covered = 1; input != wiring.outputs.front(); covered *= growth) {
    const bool last = length <= covered * most_fold_rows;
    const int gain = last ? before + after : covered * (growth - 1);
    const int back = std::clamp(gain / 2, gain - after, before);
    const int ahead = gain - back;
    before -= back;
    after -= ahead;
    std::vector<int> offsets;
    for (int offset = -back; offset < ahead; offset += covered) offsets.push_back(offset);
    offsets.push_back(ahead);

    Node node = fold_node(fold, offsets, plane);
    node.inputs = {input};
    input = last ? wiring.outputs.front() : program.add({row_bytes(plane), plane.size.height});
    node.outputs = {input};
    program.nodes.push_back(std::move(node));
  }
}

void lower(const graph::Reduce& reduce, const Wiring& wiring, Program& program) {
  (wiring.from.depth == Depth::byte ? lower_reduce<std::uint8_t> : lower_reduce<std::uint16_t>)(reduce, wiring,
                                                                                                program);
}

}  // namespace framelane::cpu
