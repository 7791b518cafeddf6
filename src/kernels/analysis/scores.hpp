#pragma once

// How much of a corner each pixel of a tile is. `fill` is given the pixels with a border of three around the scores.

#include "kernels/analysis/basics.hpp"

namespace framelane::kernels {

struct ScoreTile {
  static constexpr int columns = 128;
  static constexpr int rows = 16;
  /// Of the pixels, around the tile. The scores have one.
  static constexpr int border = 4;

  Byte pixels[rows + 2 * border][columns + 2 * border];
  /// Sobel's, with the one across in the low half.
  int slopes[rows + 4][columns + 4];
  float scores[rows + 2][columns + 2];
  Byte is_peak[rows][columns];
};

/// From the sums of the slopes' products over 3x3 pixels, which a float holds exactly.
template <bool IsHarris>
struct TensorScore {
  template <class Team>
  static void fill(Team team, ScoreTile& tile) {
    team.each(ScoreTile::rows + 4, ScoreTile::columns + 4, [&](int y, int x) {
      const auto at = [&](int dx, int dy) -> int { return tile.pixels[y + 2 + dy][x + 2 + dx]; };
      const int falling = at(1, 1) - at(-1, -1);
      const int rising = at(1, -1) - at(-1, 1);
      const int across = falling + rising + 2 * (at(1, 0) - at(-1, 0));
      const int down = falling - rising + 2 * (at(0, 1) - at(0, -1));
      tile.slopes[y][x] = (across & 0xffff) + down * 0x10000;
    });
    team.sync();
    team.each(ScoreTile::rows + 2, ScoreTile::columns + 2, [&](int y, int x) {
      int xx = 0;
      int xy = 0;
      int yy = 0;
      for (int dy = 0; dy < 3; ++dy) {
        for (int dx = 0; dx < 3; ++dx) {
          const int across = static_cast<short>(tile.slopes[y + dy][x + dx]);
          const int down = tile.slopes[y + dy][x + dx] >> 16;
          xx += across * across;
          xy += across * down;
          yy += down * down;
        }
      }
      tile.scores[y][x] =
          greater(score(team, static_cast<float>(xx), static_cast<float>(xy), static_cast<float>(yy)), 0.0F);
    });
  }

  /// On OpenCV's scale.
  template <class Team>
  static float score(Team team, float xx, float xy, float yy) {
    constexpr float unit = 1.0F / (12 * 255) / (12 * 255);
    if constexpr (IsHarris) {
      return (xx * yy - xy * xy - 0.04F * (xx + yy) * (xx + yy)) * (unit * unit);
    } else {
      return ((xx + yy) - team.root((xx - yy) * (xx - yy) + 4 * xy * xy)) * (unit / 2);
    }
  }
};

/// The most by which nine pixels in a row, of the sixteen on a ring, are all brighter or all darker than its centre.
struct FastScore {
  template <class Team>
  static void fill(Team team, ScoreTile& tile) {
    team.each(ScoreTile::rows + 2, ScoreTile::columns + 2, [&](int y, int x) {
      const auto at = [&](int dx, int dy) { return tile.pixels[y + 3 + dy][x + 3 + dx]; };
      const Byte ring[16] = {at(0, -3), at(1, -3), at(2, -2), at(3, -1), at(3, 0),  at(3, 1),   at(2, 2),   at(1, 3),
                             at(0, 3),  at(-1, 3), at(-2, 2), at(-3, 1), at(-3, 0), at(-3, -1), at(-2, -2), at(-1, -3)};
      const int above =
          best_arc<0, 16>(
              ring, [](Byte a, Byte b) { return lesser(a, b); }, [](Byte a, Byte b) { return greater(a, b); }) -
          at(0, 0);
      const int below = at(0, 0) - best_arc<0, 16>(
                                       ring, [](Byte a, Byte b) { return greater(a, b); },
                                       [](Byte a, Byte b) { return lesser(a, b); });
      tile.scores[y][x] = static_cast<float>(greater(greater(above, below), 0));
    });
  }

  /// Of the arcs that start at these places. They are spelt out so that both compilers share their common parts.
  template <int First, int Count, class Worse, class Better>
  static Byte best_arc(const Byte (&ring)[16], Worse worse, Better better) {
    if constexpr (Count > 1) {
      return better(best_arc<First, Count / 2>(ring, worse, better),
                    best_arc<First + Count / 2, Count / 2>(ring, worse, better));
    } else {
      const auto three = [&](int from) {
        return worse(worse(ring[from % 16], ring[(from + 1) % 16]), ring[(from + 2) % 16]);
      };
      return worse(worse(three(First), three(First + 3)), three(First + 6));
    }
  }
};

}  // namespace framelane::kernels
