// Huang's median: a histogram of the window slides along the row, and the median moves from where it was.

#include <algorithm>

#include "backend/cpu/fetch.hpp"

namespace framelane::cpu {
namespace {

constexpr int most_window_rows = 255;

/// A window has at most 255² samples. Words also have a count for every 256 levels, to cross long gaps by.
template <class T>
class Histogram {
 public:
  /// Adds a sample with a change of 1, and takes it out with -1.
  void count(int value, int change) {
    counts_[value] += change;
    if constexpr (sizeof(T) > 1) blocks_[value / block] += change;
  }

  /// Moves `level`, which has `below` samples under it, to the one of this rank.
  void seek(int rank, int& level, int& below) const {
    while (below > rank) {
      const bool leaps = sizeof(T) > 1 && level % block == 0 && below - blocks_[level / block - 1] > rank;
      level -= leaps ? block : 1;
      below -= leaps ? blocks_[level / block] : counts_[level];
    }
    while (below + counts_[level] <= rank) {
      const bool leaps = sizeof(T) > 1 && level % block == 0 && below + blocks_[level / block] <= rank;
      below += leaps ? blocks_[level / block] : counts_[level];
      level += leaps ? block : 1;
    }
  }

 private:
  static constexpr int block = 256;

  std::array<std::uint16_t, 1 << 8 * sizeof(T)> counts_{};
  std::array<std::uint16_t, block> blocks_{};
};

template <class T>
void median_row(std::span<const std::uint8_t* const> rows, const Fetched& pixels, int channel, std::uint8_t* out) {
  const auto radius = static_cast<int>(rows.size() / 2);
  const int width = pixels.from.size.width;
  const int channels = pixels.channels;
  Histogram<T> histogram;
  int level = 0;
  int below = 0;
  const auto count_column = [&](int x, int change) {
    const int index = std::clamp(x, 0, width - 1) * channels + channel;
    for (const std::uint8_t* row : rows) {
      const int value = sample_at<T>(row, index);
      histogram.count(value, change);
      below += value < level ? change : 0;
    }
  };
  for (int x = -radius; x < radius; ++x) count_column(x, 1);
  for (int x = 0; x < width; ++x) {
    count_column(x + radius, 1);
    histogram.seek(2 * radius * (radius + 1), level, below);
    put_sample<T>(out, x * channels + channel, level);
    count_column(x - radius, -1);
  }
}

}  // namespace

Node node_of(const graph::Median& median, const Fetched& pixels) {
  const auto function = pixels.from.depth == graph::Depth::byte ? median_row<std::uint8_t> : median_row<std::uint16_t>;
  return node_reading(pixels.buffer, [=, radius = median.radius](PlaneView in, int y, std::uint8_t* out) {
    std::array<const std::uint8_t*, most_window_rows> rows{};
    for (int i = 0; i <= 2 * radius; ++i) {
      rows.at(i) = in.data + std::clamp(y + i - radius, 0, pixels.from.size.height - 1) * in.stride;
    }
    for (int c = 0; c < pixels.channels; ++c) function(std::span(rows).first(2 * radius + 1), pixels, c, out);
  });
}

}  // namespace framelane::cpu
