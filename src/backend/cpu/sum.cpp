// The two axes of a long mean, each in a time that does not depend on its length.

#include <algorithm>

#include "backend/cpu/fetch.hpp"

namespace framelane::cpu {
namespace {

Node sums_down(kernels::Run run, const Fetched& pixels) {
  const int height = pixels.from.size.height;
  const int samples = pixels.from.size.width * pixels.channels;
  const auto make_row = [=, buffer = pixels.buffer, functions = row_functions()](const Place& place, int y) {
    const PlaneView in = place.buffers[buffer];
    const auto row = [&](int dy) {
      return in.data + kernels::inside(graph::Border::mirror, y + dy, height) * in.stride;
    };
    const Ring& out = place.out();
    if (place.follows_row)
      return functions.slide_sums(out.row(y - 1), row(run.after), row(-run.before - 1), out.row(y), samples);
    std::array<const std::uint8_t*, most_window_rows> rows;
    for (int dy = -run.before; dy <= run.after; ++dy) rows.at(run.before + dy) = row(dy);
    functions.add_rows(rows.data(), run.before + 1 + run.after, out.row(y), samples);
  };
  return {.writes_exactly = true, .run = make_row};
}

/// Copies the pixels from `first` up to `end`, which may lie past the mirrored border.
void copy_mirrored(const std::uint8_t* row, const Fetched& pixels, int first, int end, std::uint16_t* to) {
  const int width = pixels.from.size.width;
  const int channels = pixels.channels;
  for (int x = first; x < end;) {
    const int count = x >= 0 && x < width ? std::min(end, width) - x : 1;
    const int from = kernels::inside(graph::Border::mirror, x, width);
    std::memcpy(to + (x - first) * channels, row + from * channels * sizeof *to, count * channels * sizeof *to);
    x += count;
  }
}

Node means_across(kernels::Run run, const Fetched& pixels) {
  return node_reading(pixels.buffer, [=, mean = row_functions().mean](PlaneView in, int y, std::uint8_t* out) {
    MeanChunk chunk;
    std::fill_n(chunk.words.begin(), MeanChunk::lead, 0);
    for (int x = 0, width = pixels.from.size.width; x < width; x += MeanChunk::most_pixels) {
      const int count = std::min(MeanChunk::most_pixels, width - x);
      copy_mirrored(in.data + y * in.stride, pixels, x - run.before, x + count + run.after,
                    &chunk.words[MeanChunk::lead]);
      if (y + 1 < pixels.from.size.height) {
        const std::size_t pixel_bytes = pixels.channels * sizeof(std::uint16_t);
        due_soon[0] = {in.data + (y + 1) * in.stride, x * pixel_bytes, (x + count) * pixel_bytes};
      }
      mean(chunk, run, pixels.channels, count * pixels.channels);
      std::memcpy(out + x * pixels.channels, chunk.means.data(), count * pixels.channels);
    }
  });
}

}  // namespace

Node node_of(const graph::Sum& sum, const Fetched& pixels) {
  return (sum.axis == graph::Axis::down ? sums_down : means_across)(sum.run, pixels);
}

}  // namespace framelane::cpu
