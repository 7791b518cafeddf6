// A fold is a cascade of nodes, each of which takes the extreme of a few results of the one before. So its work grows
// with the logarithm of its length. A mask is folded as bits, eight pixels to a byte.

#include <algorithm>
#include <array>

#include "backend/cpu/program.hpp"

namespace framelane::cpu {
namespace {

/// Where one node's taps lie along the axis, rising. A tap past the edge stands for the edge.
using Offsets = std::vector<int>;

/// A packed row is so short that a node of its own costs more than a few more taps.
constexpr int most_mask_taps = 15;
/// On a long row it is the other way round.
constexpr int most_long_taps = 7;

std::vector<Offsets> cascade(const graph::Fold& fold, Size size, int most_taps) {
  constexpr int growth = 5;
  const int extent = fold.axis == graph::Axis::across ? size.width : size.height;
  int before = std::min(fold.before, extent - 1);
  int after = std::min(fold.after, extent - 1);
  const int length = before + 1 + after;
  std::vector<Offsets> nodes;
  for (int covered = 1; nodes.empty() || before + after > 0; covered *= growth) {
    const int gain = length <= covered * most_taps ? before + after : covered * (growth - 1);
    const int back = std::clamp(gain / 2, gain - after, before);
    const int ahead = gain - back;
    before -= back;
    after -= ahead;
    Offsets& offsets = nodes.emplace_back();
    for (int offset = -back; offset < ahead; offset += covered) offsets.push_back(offset);
    offsets.push_back(ahead);
  }
  return nodes;
}

/// `fold_rows(rows, out)` makes a row from the taps' rows.
template <class FoldRows>
Node down_node(const Offsets& offsets, int height, FoldRows fold_rows) {
  const Window reach{offsets.front(), offsets.back()};
  const bool is_dense = reach.last - reach.first + 1 == std::ssize(offsets);
  const auto run = [=](const Place& place, int y) {
    const Ring ring = place.in();
    std::array<const std::uint8_t*, std::max(most_fold_taps, most_mask_taps)> rows;
    if (is_dense && y + reach.first >= 0 && y + reach.last < height) {
      const std::uint8_t* row = ring.row(y + reach.first);
      for (std::size_t i = 0; i < offsets.size(); ++i, row = ring.after(row)) rows[i] = row;
    } else {
      for (std::size_t i = 0; i < offsets.size(); ++i) rows[i] = ring.row(std::clamp(y + offsets[i], 0, height - 1));
    }
    fold_rows(rows.data(), place.out().row(y));
  };
  return {.window = [=](int y) { return Window{y + reach.first, y + reach.last}.within(height); }, .run = run};
}

Margins margins_for(const Offsets& offsets, int width, int sample_bits) {
  return {graph::Border::repeat, -offsets.front(), offsets.back(), width, sample_bits};
}

Node sample_node(const graph::Fold& fold, const Offsets& offsets, const graph::Plane& plane) {
  const FoldRow function = row_functions().fold(plane.depth, fold.extreme, static_cast<int>(offsets.size()));
  const int width = plane.size.width;
  Node node;
  if (fold.axis == graph::Axis::across) {
    const std::ptrdiff_t sample_bytes = graph::bytes_of(plane.depth);
    node.margins = margins_for(offsets, width, 8 * graph::bytes_of(plane.depth));
    node.run = [=](const Place& place, int y) {
      const std::uint8_t* row = place.in().row(y);
      std::array<const std::uint8_t*, most_fold_taps> rows{};
      for (std::size_t i = 0; i < offsets.size(); ++i) rows[i] = row + offsets[i] * sample_bytes;
      function(rows.data(), place.out().row(y), width);
    };
  } else {
    node = down_node(offsets, plane.size.height, [=](InRows rows, std::uint8_t* out) { function(rows, out, width); });
  }
  node.writes_exactly = ends_exactly(width);
  node.reads_exactly = node.writes_exactly && node.margins.empty();
  return node;
}

Node bit_node(const graph::Fold& fold, const Offsets& offsets, Size size) {
  const MaskRows functions = row_functions().mask(fold.extreme);
  const auto taps = static_cast<int>(offsets.size());
  if (fold.axis == graph::Axis::down) {
    return down_node(offsets, size.height,
                     [=](InRows rows, std::uint8_t* out) { functions.down(rows, taps, out, size.width); });
  }
  return {.margins = margins_for(offsets, size.width, 1), .run = [=](const Place& place, int y) {
            functions.across(place.in().row(y), offsets.data(), taps, place.out().row(y), size.width);
          }};
}

/// Adds a node for each set of offsets, from one track to another like it.
template <class MakeNode>
void add_nodes(const std::vector<Offsets>& nodes, TrackId from, TrackId to, Program& program, MakeNode make_node) {
  const Track between{program.tracks[to].row_bytes, program.tracks[to].height};
  for (const Offsets& offsets : nodes) {
    Node& node = program.nodes.emplace_back(make_node(offsets));
    node.inputs = {from};
    from = &offsets == &nodes.back() ? to : program.add(between);
    node.outputs = {from};
  }
}

Node packing_node(TrackId from, TrackId to, PackingRow function, int width) {
  return {.inputs = {from}, .outputs = {to}, .run = [=](const Place& place, int y) {
            function(place.in().row(y), place.out().row(y), width);
          }};
}

void fold_mask(const graph::Fold& fold, Size size, TrackId input, TrackId output, Program& program) {
  const MaskRows functions = row_functions().mask(fold.extreme);
  const Track bits{static_cast<std::size_t>(size.width + 7) / 8, size.height};
  const std::optional<TrackId> known = program.tracks[input].packed;
  const TrackId packed = known ? *known : program.add(bits);
  if (!known) program.nodes.push_back(packing_node(input, packed, functions.pack, size.width));

  const TrackId folded = program.add(bits);
  add_nodes(cascade(fold, size, most_mask_taps), packed, folded, program,
            [&](const Offsets& offsets) { return bit_node(fold, offsets, size); });
  // If only folds read the result, this node is dropped.
  program.nodes.push_back(packing_node(folded, output, functions.unpack, size.width));
  program.nodes.back().writes_exactly = true;

  program.tracks[input].packed = packed;
  program.tracks[output].packed = folded;
  program.tracks[output].is_mask = true;
}

}  // namespace

void lower(const graph::Fold& fold, const Wiring& wiring, Program& program) {
  const TrackId input = wiring.inputs.front();
  const TrackId output = wiring.outputs.front();
  // A row within one line of the cache is as short as a packed one already.
  const bool is_short = row_bytes(wiring.from) <= line_bytes;
  if (program.tracks[input].is_mask && !is_short) {
    fold_mask(fold, wiring.from.size, input, output, program);
  } else {
    add_nodes(cascade(fold, wiring.from.size, is_short ? most_fold_taps : most_long_taps), input, output, program,
              [&](const Offsets& offsets) { return sample_node(fold, offsets, wiring.from); });
  }
}

}  // namespace framelane::cpu
