// The two axes of a mean, each in a time that does not depend on its length.

#include <algorithm>

#include "backend/cpu/fetch.hpp"

namespace framelane::cpu {
namespace {

/// Copies the pixels from `first` up to `end`, which may lie past the mirrored border.
void copy_mirrored(const std::uint8_t* row, int width, int channels, int first, int end, std::uint16_t* to) {
  const auto copy_pixel = [&](int x) {
    const int from = kernels::inside(graph::Border::mirror, x, width) * channels;
    for (int c = 0; c < channels; ++c) to[(x - first) * channels + c] = sample_at<std::uint16_t>(row, from + c);
  };
  const int inner = std::max(first, 0);
  for (int x = first; x < 0; ++x) copy_pixel(x);
  std::memcpy(to + (inner - first) * channels, row + inner * channels * sizeof *to,
              (std::min(end, width) - inner) * channels * sizeof *to);
  for (int x = width; x < end; ++x) copy_pixel(x);
}

}  // namespace

/// The sums of bytes are its result. Those of words have a track of their own.
Node node_of(const graph::Sum& down, const Fetched& pixels) {
  const int height = pixels.from.size.height;
  const int samples = pixels.from.size.width * pixels.channels;
  const std::size_t sum_bytes = 2 * row_bytes(pixels.from) * pixels.channels;
  const auto make_row = [=, run = down.run, buffer = pixels.buffer, slide = row_functions().slide(pixels.from.depth),
                         zeros = std::vector<std::uint8_t>(sum_bytes)](const Place& place, int y) {
    const PlaneView in = place.buffers[buffer];
    const auto row = [&](int dy) {
      return in.data + kernels::inside(graph::Border::mirror, y + dy, height) * in.stride;
    };
    const Ring& sums = place.rings[place.node.outputs.back()];
    Slide rows{zeros.data(), nullptr, zeros.data(), sums.row(y), place.out().row(y)};
    if (place.follows_row) {
      rows.sums = sums.row(y - 1);
      rows.leaving = row(-run.before - 1);
    }
    for (int dy = place.follows_row ? run.after : -run.before; dy <= run.after; ++dy, rows.sums = rows.new_sums) {
      rows.entering = row(dy);
      slide(rows, run, samples);
    }
  };
  Node node{.run = make_row};
  if (pixels.from.depth == graph::Depth::word) node.outputs = {pixels.program.add({sum_bytes, height})};
  return node;
}

Node means_across(kernels::Run run, const graph::Plane& to, int channels) {
  const auto make_row = [=, mean = row_functions().mean(to.depth), width = to.size.width](const Place& place, int y) {
    MeanChunk chunk;
    std::fill_n(chunk.words.begin(), MeanChunk::lead, 0);
    for (int x = 0; x < width; x += MeanChunk::most_pixels) {
      const int count = std::min(MeanChunk::most_pixels, width - x);
      copy_mirrored(place.in().row(y), width, channels, x - run.before, x + count + run.after,
                    &chunk.words[MeanChunk::lead]);
      mean(chunk, run, channels, place.out().row(y) + x * channels * graph::bytes_of(to.depth), count * channels);
    }
  };
  return {.reads_exactly = true, .run = make_row};
}

}  // namespace framelane::cpu
