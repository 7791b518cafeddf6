// Flips and quarter turns.

#include <algorithm>
#include <bit>

#include "backend/cpu/fetch.hpp"

namespace framelane::cpu {
namespace {

PlaneView oriented(PlaneView in, const graph::Turn& turn, int height) {
  return turn.reverse_rows ? PlaneView{in.data + (height - 1) * in.stride, -in.stride} : in;
}

/// One node turns a band of columns, so that it uses all of each cache line that it reads. The other hands them out.
Node transposition(const graph::Turn& turn, const Fetched& pixels) {
  const Size size = pixels.from.size;
  const int bytes = pixels.bytes();
  const int columns = static_cast<int>(std::bit_ceil(line_bytes / bytes));
  const std::size_t column_bytes = static_cast<std::size_t>(size.height) * bytes;
  const auto pitch = static_cast<std::ptrdiff_t>((lines_for(column_bytes + Transposing::overrun) | 1) * line_bytes);
  const auto column_of = [=](int y) { return turn.reverse_columns ? size.width - 1 - y : y; };
  const auto first_column = [=](int band) {
    return std::min(column_of(band * columns), column_of(std::min((band + 1) * columns, size.width) - 1));
  };

  Node bands = node_reading(
      pixels.buffer, [=, transpose = row_functions().transpose(bytes)](PlaneView in, int band, std::uint8_t* out) {
        const int first = first_column(band);
        in.data += first * bytes;
        transpose({oriented(in, turn, size.height),
                   {std::min(columns, size.width - band * columns), size.height},
                   size.width - first,
                   {out, pitch}});
      });
  const TrackId turned =
      pixels.program.add({static_cast<std::size_t>(pitch) * columns, (size.width - 1) / columns + 1});
  bands.outputs = {turned};
  pixels.program.nodes.push_back(std::move(bands));
  return {.inputs = {turned},
          .writes_exactly = true,
          .window =
              [columns](int y) {
                return Window{y / columns, y / columns};
              },
          .run =
              [=](const Place& place, int y) {
                const int band = y / columns;
                std::memcpy(place.out().row(y), place.in().row(band) + (column_of(y) - first_column(band)) * pitch,
                            column_bytes);
              }};
}

}  // namespace

Node node_of(const graph::Turn& turn, const Fetched& pixels) {
  if (turn.transpose) return transposition(turn, pixels);
  return node_reading(pixels.buffer, [turn, size = pixels.from.size, bytes = pixels.bytes(),
                                      reverse = row_functions().reverse](PlaneView in, int y, std::uint8_t* out) {
    in = oriented(in, turn, size.height);
    // The processor's own prefetching does not follow rows that go one way and pixels that go the other.
    if (turn.reverse_columns && !turn.reverse_rows && y + 1 < size.height) {
      Due{in.data + (y + 1) * in.stride, 0, static_cast<std::size_t>(size.width) * bytes}.fetch_all();
    }
    if (turn.reverse_columns) return reverse(in.data + y * in.stride, bytes, out, size.width);
    std::memcpy(out, in.data + y * in.stride, static_cast<std::size_t>(size.width) * bytes);
  });
}

}  // namespace framelane::cpu
