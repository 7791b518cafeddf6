// Medians too large for a stencil. Bytes take a time that does not depend on the window, as Perreault and Hébert do.
// Words have too many levels for that, and take Huang's way: one histogram slides along the row.

#include <algorithm>

#include "backend/cpu/fetch.hpp"

namespace framelane::cpu {
namespace {

constexpr int most_window_rows = 255;

/// A window has at most 255² samples. There is also a count for every 256 levels, to cross long gaps by.
class Histogram {
 public:
  /// Adds a sample with a change of 1, and takes it out with -1.
  void count(int value, int change) {
    counts_[value] += change;
    blocks_[value / block] += change;
  }

  /// Moves `level`, which has `below` samples under it, to the one of this rank.
  void seek(int rank, int& level, int& below) const {
    while (below > rank) {
      const bool leaps = level % block == 0 && below - blocks_[level / block - 1] > rank;
      level -= leaps ? block : 1;
      below -= leaps ? blocks_[level / block] : counts_[level];
    }
    while (below + counts_[level] <= rank) {
      const bool leaps = level % block == 0 && below + blocks_[level / block] <= rank;
      below += leaps ? blocks_[level / block] : counts_[level];
      level += leaps ? block : 1;
    }
  }

 private:
  static constexpr int block = 256;

  std::array<std::uint16_t, std::size_t{block} * block> counts_{};
  std::array<std::uint16_t, block> blocks_{};
};

void median_row(std::span<const std::uint8_t* const> rows, int width, int channels, int channel, std::uint8_t* out) {
  const auto radius = static_cast<int>(rows.size() / 2);
  Histogram histogram;
  int level = 0;
  int below = 0;
  const auto count_column = [&](int x, int change) {
    const int index = std::clamp(x, 0, width - 1) * channels + channel;
    for (const std::uint8_t* row : rows) {
      const int value = sample_at<std::uint16_t>(row, index);
      histogram.count(value, change);
      below += value < level ? change : 0;
    }
  };
  for (int x = -radius; x < radius; ++x) count_column(x, 1);
  for (int x = 0; x < width; ++x) {
    count_column(x + radius, 1);
    histogram.seek(2 * radius * (radius + 1), level, below);
    put_sample<std::uint16_t>(out, x * channels + channel, level);
    count_column(x - radius, -1);
  }
}

const std::uint8_t* repeated_row(PlaneView in, Size size, int y) {
  return in.data + std::clamp(y, 0, size.height - 1) * in.stride;
}

Node median_of_words(int radius, graph::BufferId buffer, Size size, int channels) {
  return node_reading(buffer, [=](PlaneView in, int y, std::uint8_t* out) {
    std::array<const std::uint8_t*, most_window_rows> rows{};
    for (int i = 0; i <= 2 * radius; ++i) rows.at(i) = repeated_row(in, size, y + i - radius);
    for (int c = 0; c < channels; ++c) median_row(std::span(rows).first(2 * radius + 1), size.width, channels, c, out);
  });
}

/// Nothing else reads the tallies, so their ring has one row, which is changed in place.
Node median_of_bytes(int radius, graph::BufferId buffer, Size size, int channels, Program& program) {
  const int samples = size.width * channels;
  const std::size_t bytes = std::size_t{tally_bytes} * samples;
  const auto make_row = [=, functions = row_functions()](const Place& place, int y) {
    const auto row = [&](int dy) { return repeated_row(place.buffers[buffer], size, y + dy); };
    std::uint8_t* tallies = place.out(1).row(y);
    if (place.follows_row) {
      functions.slide_tallies(row(radius), row(-radius - 1), tallies, samples);
    } else {
      std::fill_n(tallies, bytes, 0);
      for (int dy = -radius; dy <= radius; ++dy) functions.slide_tallies(row(dy), nullptr, tallies, samples);
    }
    for (int c = 0; c < channels; ++c) {
      functions.medians(tallies + c * tally_bytes, radius, channels, place.out().row(y) + c, size.width);
    }
  };
  return {.outputs = {program.add({bytes, size.height})}, .run = make_row};
}

}  // namespace

Node node_of(const graph::Median& median, const Fetched& pixels) {
  return pixels.from.depth == graph::Depth::word
             ? median_of_words(median.radius, pixels.buffer, pixels.from.size, pixels.channels)
             : median_of_bytes(median.radius, pixels.buffer, pixels.from.size, pixels.channels, pixels.program);
}

}  // namespace framelane::cpu
