#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "graph/graph.hpp"

namespace framelane::cpu {

/// The pixels beyond the two ends of a ring's rows, which let row functions read across an edge without a test.
struct Margins {
  graph::Border border = graph::Border::none;
  int left = 0;
  int right = 0;
  int width = 0;
  /// 8 or 16, or 1 for a packed mask, whose border can only repeat.
  int sample_bits = 8;

  /// Margins are written this many bytes at a time, which is quicker than finding out how few would do.
  static constexpr int chunk = 16;

  [[nodiscard]] bool empty() const { return left == 0 && right == 0; }

  /// The room that a row needs on each side.
  [[nodiscard]] std::size_t bytes() const { return empty() ? 0 : std::max(left, right) * sample_bits / 8 + chunk; }

  void fill(std::uint8_t* row) const {
    if (sample_bits == 1) {
      fill_bits(row);
    } else if (sample_bits == 8) {
      fill_samples(row);
    } else {
      fill_samples(reinterpret_cast<std::uint16_t*>(row));
    }
  }

 private:
  template <class T>
  static void repeat(T* begin, T first, int before, T* end, T last, int after) {
    constexpr int step = chunk / sizeof(T);
    for (int done = 0; done < before; done += step) std::fill_n(begin - done - step, step, first);
    for (int done = 0; done < after; done += step) std::fill_n(end + done, step, last);
  }

  template <class T>
  void fill_samples(T* row) const {
    const Margins m = *this;  // A store of bytes could change the members, for all the compiler knows.
    if (m.border == graph::Border::mirror) {
      for (int x = -m.left; x < 0; ++x) row[x] = row[kernels::inside(m.border, x, m.width)];
      for (int x = m.width; x < m.width + m.right; ++x) row[x] = row[kernels::inside(m.border, x, m.width)];
    } else if (m.border == graph::Border::zero) {
      repeat(row, T{}, m.left, row + m.width, T{}, m.right);
    } else {
      repeat(row, row[0], m.left, row + m.width, row[m.width - 1], m.right);
    }
  }

  void fill_bits(std::uint8_t* row) const {
    const auto spread = [](int bits) -> std::uint8_t { return (bits & 1) == 0 ? 0 : 0xff; };
    std::uint8_t* tail = row + (width - 1) / 8;
    const int last_bit = (width - 1) % 8;
    const std::uint8_t last = spread(*tail >> last_bit);
    const int beyond = 0xff << last_bit;
    *tail = (*tail & ~beyond) | (last & beyond);
    repeat(row, spread(row[0]), (left + 7) / 8, tail + 1, last, (right + 7) / 8);
  }
};

}  // namespace framelane::cpu
