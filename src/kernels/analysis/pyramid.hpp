#pragma once

#include "kernels/analysis/basics.hpp"

namespace framelane::kernels {

/// A picture at its size, half of it and so on. Each level has its edge repeated around it, so that a window whose
/// centre is inside needs no checks. A pixel of one level lies in the middle of four of the level before.
struct Pyramid {
  static constexpr int most_levels = 5;
  static constexpr int margin = 16;
  static constexpr int smallest_side = 16;

  Byte* data;
  int width;
  int height;

  [[nodiscard]] constexpr int width_at(int level) const { return (width + (1 << level) - 1) >> level; }
  [[nodiscard]] constexpr int height_at(int level) const { return (height + (1 << level) - 1) >> level; }
  [[nodiscard]] constexpr int stride_at(int level) const { return (width_at(level) + 2 * margin + 31) & ~31; }

  [[nodiscard]] constexpr int levels() const {
    int count = 1;
    while (count < most_levels && lesser(width_at(count), height_at(count)) >= smallest_side) ++count;
    return count;
  }

  [[nodiscard]] constexpr Long bytes_before(int level) const {
    Long bytes = 0;
    for (int i = 0; i < level; ++i) bytes += Long{stride_at(i)} * (height_at(i) + 2 * margin);
    return bytes;
  }

  [[nodiscard]] Bytes at(int level) const {
    const Long stride = stride_at(level);
    return {data + bytes_before(level) + margin * stride + margin, stride, width_at(level), height_at(level)};
  }
};

/// Fills one of the rows of a level and its margins. `at_edge` gives its first and last pixels, and `inner` the others.
template <class Team, class Inner, class Edge>
void fill_with_margins(Team team, Byte* __restrict__ row, int width, Inner inner, Edge at_edge) {
  team.each(width - 2, [&](int x) { row[x + 1] = inner(x + 1); });
  team.each(Pyramid::margin + 1, [&](int x) {
    row[-x] = at_edge(0);
    row[width - 1 + x] = at_edge(width - 1);
  });
}

/// An item is a row, margins included. The weights are 1 2 1 each way: finer detail would pull a track towards whole
/// pixels.
struct SmoothLevel {
  static constexpr const char* name = "SmoothLevel";
  static constexpr int warps = 8;
  using Shared = NothingShared;

  Bytes from;
  Bytes to;
  /// A bit for each pixel, which is cleared in passing.
  unsigned* occupied;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int item, int /*items*/) const {
    const int y = item - Pyramid::margin;
    const int middle = bounded(y, 0, to.height - 1);
    const auto column = [above = from.row(greater(middle - 1, 0)), own = from.row(middle),
                         below = from.row(lesser(middle + 1, to.height - 1))](int x) {
      return above[x] + 2 * own[x] + below[x];
    };
    const int last = to.width - 1;
    fill_with_margins(
        team, to.row(y), to.width,
        [column](int x) {
          return static_cast<Byte>(static_cast<unsigned short>(column(x - 1) + 2 * column(x) + column(x + 1) + 8) >> 4);
        },
        [&](int x) {
          return static_cast<Byte>((column(greater(x - 1, 0)) + 2 * column(x) + column(lesser(x + 1, last)) + 8) >> 4);
        });
    const int words = steps_to_cover(to.width, 32);
    if (y >= 0 && y < to.height) team.each(words, [&](int word) { occupied[y * words + word] = 0; });
  }
};

/// An item is a row, margins included. The weights are 1 3 3 1 each way.
struct HalveLevel {
  static constexpr const char* name = "HalveLevel";
  static constexpr int warps = 8;
  using Shared = NothingShared;

  Bytes from;
  Bytes to;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int item, int /*items*/) const {
    const int y = item - Pyramid::margin;
    const Byte* top = from.row(2 * bounded(y, 0, to.height - 1) - 1);
    const auto pixel = [top, stride = from.stride](int x) {
      const auto row = [&](int dy) {
        const Byte* at = top + dy * stride + 2 * x;
        return static_cast<unsigned short>(at[-1] + 3 * (at[0] + at[1]) + at[2]);
      };
      return static_cast<Byte>(static_cast<unsigned short>(row(0) + 3 * (row(1) + row(2)) + row(3) + 32) >> 6);
    };
    fill_with_margins(team, to.row(y), to.width, pixel, pixel);
  }
};

}  // namespace framelane::kernels
