// The two axes of a long mean: whole rows added in vectors, and then a running sum along the result.

#include <algorithm>

#include "backend/cpu/fetch.hpp"

namespace framelane::cpu {
namespace {

void running_mean(const std::uint8_t* in, kernels::Run run, int width, std::ptrdiff_t step, std::uint8_t* out) {
  const auto at = [=](int x) { return sample_at<std::uint16_t>(in, x * step); };
  const auto mirrored = [=](int x) { return at(kernels::inside(graph::Border::mirror, x, width)); };
  unsigned sum = 0;
  const auto slide = [&](int from, int to, auto sample) {
#pragma GCC unroll 4
    for (int x = from; x < to; ++x) {
      out[x * step] = run.scaled(sum);
      sum += sample(x + run.after + 1) - sample(x - run.before);
    }
  };
  for (int x = -run.before; x <= run.after; ++x) sum += mirrored(x);
  slide(0, run.before, mirrored);
  slide(run.before, width - run.after - 1, at);
  slide(width - run.after - 1, width, mirrored);
}

}  // namespace

Node node_of(const graph::Sum& sum, const Fetched& pixels) {
  const Size size = pixels.from.size;
  const int channels = pixels.channels;
  const kernels::Run run = sum.run;
  if (sum.axis == graph::Axis::across) {
    return node_reading(pixels.buffer, [=](PlaneView in, int y, std::uint8_t* out) {
      for (int c = 0; c < channels; ++c)
        running_mean(in.data + y * in.stride + 2 * c, run, size.width, channels, out + c);
    });
  }
  return node_reading(pixels.buffer, [=, add_rows = row_functions().add_rows](PlaneView in, int y, std::uint8_t* out) {
    std::array<const std::uint8_t*, most_window_rows> rows;
    const int count = run.before + 1 + run.after;
    for (int i = 0; i < count; ++i) {
      rows.at(i) = in.data + kernels::inside(graph::Border::mirror, y - run.before + i, size.height) * in.stride;
    }
    add_rows(rows.data(), count, out, size.width * channels);
  });
}

}  // namespace framelane::cpu
