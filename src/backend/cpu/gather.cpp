// A gather is a node across and a node down, so each input row is weighed along its length only once.

#include <algorithm>
#include <cstring>
#include <tuple>

#include "backend/cpu/program.hpp"

namespace framelane::cpu {
namespace {

void lay_out_fetches(const graph::Taps& taps, int sample_bytes, ColumnTaps& columns) {
  constexpr int group = ColumnTaps::block_outputs;
  constexpr std::uint8_t zero = 0x80;
  for (std::size_t x = 0; x < columns.width; ++x) {
    columns.starts.push_back(taps.first[std::min(x, taps.first.size() - 1)] * sample_bytes);
  }
  const auto from_block = [&](std::size_t x) { return columns.starts[x] - columns.starts[x - x % group]; };
  columns.dense = true;
  for (std::size_t x = 0; x < columns.width; ++x) {
    if (from_block(x) + 2 * sample_bytes > ColumnTaps::block_bytes) columns.dense = false;
  }
  for (std::size_t x = 0; x < columns.width; ++x) {
    const int start = columns.dense ? from_block(x) : static_cast<int>(x % group * sizeof(std::int32_t));
    for (int tap = 0; tap < 2; ++tap) {
      const auto low = static_cast<std::uint8_t>(start + tap * sample_bytes);
      columns.shuffles.push_back(low);
      columns.shuffles.push_back(sample_bytes == 2 ? low + 1 : zero);
    }
  }
}

/// It is looked for around the middle, since only borders disturb a filter's weights.
void find_steady(const graph::Taps& taps, ColumnTaps& columns) {
  constexpr int unit = block_pixels / 2;
  const auto outputs = static_cast<int>(taps.first.size());
  const auto follows = [&](int x) {
    const auto weights = taps.weights.begin() + static_cast<std::ptrdiff_t>(x) * taps.count;
    return taps.first[x] == taps.first[x - 1] + 1 && std::equal(weights - taps.count, weights, weights);
  };
  int first = outputs / 2;
  int end = first + 1;
  while (first > 0 && follows(first)) --first;
  while (end < outputs && follows(end)) ++end;
  first = (first + unit - 1) / unit * unit;
  end = end / unit * unit;
  if (first < end) std::tie(columns.steady_first, columns.steady_end) = std::pair(first, end);
}

ColumnTaps column_taps(const graph::Taps& taps, graph::Depth depth, Weighing weighing) {
  ColumnTaps columns;
  columns.width = (taps.first.size() + block_pixels - 1) / block_pixels * block_pixels;
  columns.pairs = (taps.count + 1) / 2;
  lay_out_fetches(taps, graph::bytes_of(depth), columns);
  find_steady(taps, columns);

  const int to_a_run = weighing == Weighing::quick ? 2 : 1;
  columns.weights.resize(columns.width * columns.pairs * 2 / to_a_run);
  for (std::size_t x = 0; x < taps.first.size(); ++x) {
    for (int tap = 0; tap < taps.count; ++tap) {
      const auto weight = static_cast<std::uint32_t>(taps.weights[x * taps.count + tap]);
      columns.weights[tap / to_a_run * columns.width + x] |= (to_a_run == 2 ? weight & 0xffff : weight)
                                                             << tap % to_a_run * 16;
    }
  }
  return columns;
}

/// Adds the node across, and returns its output.
TrackId add_across(const graph::Taps& taps, Weighing weighing, const Wiring& wiring, Program& program) {
  const int width = wiring.to.size.width;
  const std::size_t result_bytes = weighing == Weighing::quick ? sizeof(std::int16_t) : sizeof(std::int32_t);
  const TrackId results = program.add({width * result_bytes, wiring.from.size.height});
  ColumnTaps columns = column_taps(taps, wiring.from.depth, weighing);
  const AcrossRow function = row_functions().across(wiring.from.depth, weighing, columns.dense);
  program.nodes.push_back({.inputs = wiring.inputs,
                           .outputs = {results},
                           .run = [function, width, columns = std::move(columns)](const Place& place, int y) {
                             function(columns, place.in().row(y), place.out().row(y), width);
                           }});
  return results;
}

/// Each piece makes as many of the next bytes as come from one block. That lies inside the row if it can.
std::vector<Pick> pieces_of(const graph::Taps& taps, const graph::Plane& from) {
  constexpr int block = ColumnTaps::block_bytes;
  const int sample_bytes = graph::bytes_of(from.depth);
  const int total = static_cast<int>(taps.first.size()) * sample_bytes;
  const auto source = [&](int byte) { return taps.first[byte / sample_bytes] * sample_bytes + byte % sample_bytes; };
  std::vector<Pick> pieces;
  for (int to = 0; to < total;) {
    int lowest = source(to);
    int count = 1;
    for (int highest = lowest; count < std::min(block, total - to); ++count) {
      highest = std::max(highest, source(to + count));
      if (highest - std::min(lowest, source(to + count)) >= block) break;
      lowest = std::min(lowest, source(to + count));
    }
    Pick& piece =
        pieces.emplace_back(Pick{std::min(lowest, std::max(static_cast<int>(row_bytes(from)) - block, 0)), to});
    for (int i = 0; i < count; ++i) piece.order.at(i) = source(to++) - piece.from;
  }
  return pieces;
}

TrackId add_picks(const graph::Taps& taps, const Wiring& wiring, Program& program) {
  const TrackId results = program.add({row_bytes(wiring.to), wiring.from.size.height});
  program.nodes.push_back(
      {.inputs = wiring.inputs,
       .outputs = {results},
       .reads_exactly = row_bytes(wiring.from) >= ColumnTaps::block_bytes,
       .run = [pick = row_functions().pick, pieces = pieces_of(taps, wiring.from)](const Place& place, int y) {
         pick(pieces, place.in().row(y), place.out().row(y));
       }});
  return results;
}

}  // namespace

void lower(const graph::Gather& gather, const Wiring& wiring, Program& program) {
  const std::shared_ptr<const graph::Taps> down = gather.down;
  Node node{.outputs = wiring.outputs};
  node.window = [down](int y) { return Window{down->first[y], down->first[y] + down->count - 1}; };

  // A lone tap has all the weight, so its sample comes through unchanged.
  const bool of_samples = gather.across->count == 1;
  const bool cropped = gather.across->is_a_run();
  const int skipped = cropped ? gather.across->first.front() * graph::bytes_of(wiring.from.depth) : 0;
  const Weighing weighing = gather.fine ? Weighing::fine : Weighing::quick;
  node.inputs = {cropped      ? wiring.inputs.front()
                 : of_samples ? add_picks(*gather.across, wiring, program)
                              : add_across(*gather.across, weighing, wiring, program)};
  if (of_samples && down->count == 1) {
    node.reads_exactly = node.writes_exactly = true;
    node.run = [down, skipped, bytes = row_bytes(wiring.to)](const Place& place, int y) {
      std::memcpy(place.out().row(y), place.in().row(down->first[y]) + skipped, bytes);
    };
  } else {
    node.reads_exactly = node.writes_exactly = ends_exactly(wiring.to.size.width);
    node.run = [down, skipped, function = row_functions().down(wiring.to.depth, weighing, of_samples),
                width = wiring.to.size.width](const Place& place, int y) {
      const int* weights = &down->weights[static_cast<std::size_t>(y) * down->count];
      function(place.in().from(skipped), down->first[y], weights, down->count, place.out().row(y), width);
    };
  }
  program.nodes.push_back(std::move(node));
}

}  // namespace framelane::cpu
