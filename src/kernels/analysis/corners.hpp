#pragma once

// The corners that one would get by going through a picture's peaks from the strongest down, and taking each that is
// far enough from those already taken. A peak's key orders it: by its score, and then by coming first in the picture.

#include "kernels/analysis/disc.hpp"
#include "kernels/analysis/scores.hpp"

namespace framelane::kernels {

struct Corner {
  float x;
  float y;
  float score;
};

struct Peaks {
  /// No two peaks touch, so there is at most one in a 2x2 cell.
  struct Cell {
    unsigned score;
    /// From the pixel to the true peak, in 256ths.
    short dx;
    short dy;
  };

  /// All zero between frames.
  struct Counts {
    unsigned best_score;
    int found;
    int admitted;
    int taken;
  };

  int width;
  int height;
  Counts* counts;
  Cell* cells;
  /// For each 32 pixels: in the low half the peaks that are not ruled out, and in the high half those that are taken.
  Key* states;
  /// Two lists of keys, which the kernels read and write in turn.
  Key* even;
  Key* odd;
  int* chosen;

  [[nodiscard]] constexpr int words() const {
    return steps_to_cover(width, ScoreTile::columns) * (ScoreTile::columns / 32);
  }
  [[nodiscard]] Cell& cell(int x, int y) const { return cells[y / 2 * steps_to_cover(width, 2) + x / 2]; }
  [[nodiscard]] Key* state(int x, int y) const { return states + y * words() + x / 32; }

  static constexpr Key key(unsigned score, int x, int y) {
    return Key{score} << 32 | ~static_cast<unsigned>(y << 16 | x);
  }
  static constexpr int x_of(Key key) { return static_cast<int>(~key & 0xffff); }
  static constexpr int y_of(Key key) { return static_cast<int>(~key >> 16 & 0xffff); }
  static constexpr unsigned score_of(Key key) { return static_cast<unsigned>(key >> 32); }
};

/// An item is a tile. It lists in `even` the peaks that may be strong enough.
template <class Score>
struct FindPeaks {
  static constexpr int warps = 8;
  using Shared = ScoreTile;

  Bytes picture;
  Peaks peaks;
  float quality;

  template <class Team>
  void run(Team team, ScoreTile& tile, int item, int /*items*/) const {
    constexpr int border = ScoreTile::border;
    const int across = steps_to_cover(picture.width, ScoreTile::columns);
    const int left = item % across * ScoreTile::columns;
    const int top = item / across * ScoreTile::rows;
    team.each(lesser(ScoreTile::rows, picture.height - top), ScoreTile::columns / 32,
              [&](int y, int word) { *peaks.state(left + 32 * word, top + y) = 0; });
    load(team, tile, left - border, top - border);
    team.sync();
    Score::fill(team, tile);
    team.sync();

    // Only pixels within the border have scores all round that nothing outside the picture went into.
    const auto is_inside = [&](int y, int x) {
      return left + x >= border && left + x < picture.width - border && top + y >= border &&
             top + y < picture.height - border;
    };
    if (is_inside(0, 0) && is_inside(ScoreTile::rows - 1, ScoreTile::columns - 1)) {
      list_peaks(team, tile, left, top, [](int, int) { return true; });
    } else {
      list_peaks(team, tile, left, top, is_inside);
    }
  }

  template <class Team, class IsInside>
  void list_peaks(Team team, ScoreTile& tile, int left, int top, IsInside is_inside) const {
    unsigned best = 0;
    team.each(ScoreTile::rows, ScoreTile::columns, [&](int y, int x) {
      best = greater(best, is_inside(y, x) ? team.bits_of(tile.scores[y + 1][x + 1]) : 0);
    });
    best = team.most(best);
    if (team.rank == 0) team.raise(&peaks.counts->best_score, best);
    const float weakest = quality * team.float_of(greater(best, team.observe(&peaks.counts->best_score)));

    team.each(ScoreTile::rows, ScoreTile::columns, [&](int y, int x) {
      const auto at = [&](int dx, int dy) { return tile.scores[y + 1 + dy][x + 1 + dx]; };
      const float earlier = greater(greater(at(-1, -1), at(0, -1)), greater(at(1, -1), at(-1, 0)));
      const float later = greater(greater(at(1, 1), at(0, 1)), greater(at(-1, 1), at(1, 0)));
      const float score = at(0, 0);
      const bool counts = is_inside(y, x);
      tile.is_peak[y][x] = (score > greater(earlier, weakest)) & (score >= later) & counts;
    });
    team.sync();
    constexpr int across = ScoreTile::columns / 8;
    team.each(ScoreTile::rows, across, [&](int y, int eighth) {
      unsigned bits = 0;
      for (int i = 0; i < 8; ++i) bits |= tile.is_peak[y][8 * eighth + i] << i;
      each_bit(team, bits, [&](int i) { list(team, tile, 8 * eighth + i, y, left, top); });
    });
  }

  template <class Team>
  void load(Team team, ScoreTile& tile, int left, int top) const {
    constexpr int columns = sizeof tile.pixels[0];
    const auto fill = [&](auto column) {
      team.each(sizeof tile.pixels / columns, columns, [&, from = picture](int y, int x) {
        tile.pixels[y][x] = from.row(bounded(top + y, 0, from.height - 1))[column(left + x)];
      });
    };
    if (left >= 0 && left + columns <= picture.width) return fill([](int x) { return x; });
    fill([last = picture.width - 1](int x) { return bounded(x, 0, last); });
  }

  template <class Team>
  void list(Team team, const ScoreTile& tile, int column, int row, int left, int top) const {
    const auto at = [&](int dx, int dy) { return tile.scores[row + 1 + dy][column + 1 + dx]; };
    const float score = at(0, 0);
    const int x = left + column;
    const int y = top + row;
    const auto vertex = [&](float before, float after) {  // Of the parabola through the three.
      return static_cast<short>(nearest(128 * (after - before) / ((score - before) + (score - after))));
    };
    peaks.cell(x, y) = {team.bits_of(score), vertex(at(-1, 0), at(1, 0)), vertex(at(0, -1), at(0, 1))};
    peaks.even[team.add(&peaks.counts->found, 1)] = Peaks::key(team.bits_of(score), x, y);
  }
};

struct FindShiTomasi : FindPeaks<TensorScore<false>> {
  static constexpr const char* name = "FindShiTomasi";
};
struct FindHarris : FindPeaks<TensorScore<true>> {
  static constexpr const char* name = "FindHarris";
};
struct FindFast : FindPeaks<FastScore> {
  static constexpr const char* name = "FindFast";
};

/// Lists in `odd` those that are strong enough, now that the strongest is known.
struct AdmitPeaks {
  static constexpr const char* name = "AdmitPeaks";
  static constexpr int warps = 8;
  using Shared = NothingShared;

  Peaks peaks;
  float quality;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int item, int items) const {
    const float weakest = quality * team.float_of(peaks.counts->best_score);
    const Long found = peaks.counts->found;
    const Long begin = found * item / items;
    team.each(static_cast<int>(found * (item + 1) / items - begin), [&](int i) {
      const Key key = peaks.even[begin + i];
      if (team.float_of(Peaks::score_of(key)) <= weakest) return;
      team.set(peaks.state(Peaks::x_of(key), Peaks::y_of(key)), Key{1} << Peaks::x_of(key) % 32);
      peaks.odd[team.add(&peaks.counts->admitted, 1)] = key;
    });
  }
};

/// Lists in `even` those that are taken: a peak is, unless a stronger one near it is.
///
/// A team that finds a stronger neighbour undecided decides that one first, so none ever waits for another. Teams that
/// meet at a peak come to the same answer.
struct SpacePeaks {
  static constexpr const char* name = "SpacePeaks";
  static constexpr int warps = 1;
  static constexpr int remembered = 128;
  struct Shared {
    /// The last of the peaks that wait for the one in hand.
    Key waiting[remembered];
  };

  Peaks peaks;
  int distance;

  template <class Team>
  void run(Team team, Shared& shared, int item, int items) const {
    const Long admitted = peaks.counts->admitted;
    const Long end = admitted * (item + 1) / items;
    for (Long i = admitted * item / items + team.rank; i - team.rank < end; i += team.size) {
      const Key own = i < end ? peaks.odd[i] : 0;
      for (Key peak = 0; (peak = team.most(own != 0 && is_open(team, own) ? own : 0)) != 0;) decide(team, shared, peak);
    }
  }

  template <class Team>
  bool is_open(Team team, Key peak) const {
    const Key state = team.observe(peaks.state(Peaks::x_of(peak), Peaks::y_of(peak)));
    return ((state & ~(state >> 32)) >> Peaks::x_of(peak) % 32 & 1) != 0;
  }

  /// It may go so far that it forgets the way back, and then leaves the peak open.
  template <class Team>
  void decide(Team team, Shared& shared, Key peak) const {
    for (int depth = 0, forgotten = 0;;) {
      const Disc near{Peaks::x_of(peak), Peaks::y_of(peak), distance, peaks.width, peaks.height};
      const Key rival = strongest_rival(team, near);
      if (rival > peak && rival != taken) {
        shared.waiting[depth++ % remembered] = peak;
        forgotten = greater(forgotten, depth - remembered);
        peak = rival;
        continue;
      }
      if (rival != taken) take(team, peak, near);
      if (rival == taken && team.rank == 0) team.clear(peaks.state(near.x, near.y), Key{1} << near.x % 32);
      team.sync();
      if (depth == forgotten) return;
      peak = shared.waiting[--depth % remembered];
    }
  }

  /// Stands for a neighbour that has been taken.
  static constexpr Key taken = ~Key{0};

  template <class Team>
  Key strongest_rival(Team team, const Disc& near) const {
    Key strongest = 0;
    each_neighbour_word(team, near, [&](int y, int word, unsigned mask) {
      const Key state = team.observe(peaks.state(32 * word, y));
      if ((state >> 32 & mask) != 0) strongest = taken;
      each_bit(team, strongest != taken ? state & mask : 0, [&](int bit) {
        const int x = 32 * word + bit;
        strongest = greater(strongest, Peaks::key(peaks.cell(x, y).score, x, y));
      });
    });
    return team.most(strongest);
  }

  /// Ruling out its neighbours spares most of them a search of their own.
  template <class Team>
  void take(Team team, Key peak, const Disc& near) const {
    const Key bit = Key{1} << (32 + near.x % 32);
    if (team.rank == 0 && (team.set(peaks.state(near.x, near.y), bit) & bit) == 0) {
      peaks.even[team.add(&peaks.counts->taken, 1)] = peak;
    }
    each_neighbour_word(team, near, [&](int y, int word, unsigned mask) {
      Key* state = peaks.state(32 * word, y);
      if ((team.observe(state) & mask) != 0) team.clear(state, Key{mask});
    });
  }

  template <class Team, class Work>
  static void each_neighbour_word(Team team, const Disc& near, Work work) {
    team.each(near.rows(), [&](int row) {
      near.each_word(team, row, [&](int y, int word, unsigned mask) {
        work(y, word, y == near.y && word == near.x / 32 ? mask & ~(1U << near.x % 32) : mask);
      });
    });
  }
};

/// One item, which lists in `odd` the strongest of them and not many more, by finding a few bits of a key at a time.
struct ChoosePeaks {
  static constexpr const char* name = "ChoosePeaks";
  static constexpr int warps = 32;
  static constexpr int digit_bits = 11;
  static constexpr int digits = 1 << digit_bits;
  /// How many too many it may choose.
  static constexpr int spare = 256;
  struct Shared {
    int histogram[digits];
    int digit;
    int stronger;
    int listed;
  };

  Peaks peaks;
  int wanted;
  List<Corner> corners;

  template <class Team>
  void run(Team team, Shared& shared, int /*item*/, int /*items*/) const {
    const int taken = peaks.counts->taken;
    // So many keys are past the range that starts at `floor`, and so many are in it or past it.
    Key floor = 0;
    int stronger = 0;
    int chosen = taken;
    for (int range_bits = 63; chosen > wanted + spare;) {
      const int shift = greater(range_bits - digit_bits, 0);
      team.each(digits, [&](int digit) { shared.histogram[digit] = 0; });
      team.sync();
      team.each(taken, [&](int i) {
        const Key key = peaks.even[i];
        if (key >= floor && (key - floor) >> range_bits == 0) team.add(&shared.histogram[(key - floor) >> shift], 1);
      });
      team.sync();
      for (int digit = digits - 1 - team.rank; digit >= 0; digit -= team.size) {
        const int before = team.place(shared.histogram[digit], stronger);
        if (before >= wanted || before + shared.histogram[digit] < wanted) continue;
        shared.digit = digit;
        shared.stronger = before;
      }
      team.sync();
      floor += static_cast<Key>(shared.digit) << shift;
      stronger = shared.stronger;
      chosen = stronger + shared.histogram[shared.digit];
      range_bits = shift;
      team.sync();
    }
    shared.listed = 0;
    team.sync();
    team.each(taken, [&](int i) {
      if (peaks.even[i] >= floor) peaks.odd[team.add(&shared.listed, 1)] = peaks.even[i];
    });
    if (team.rank != 0) return;
    *peaks.chosen = chosen;
    *peaks.counts = {};
    corners.head->count = lesser(chosen, wanted);
  }
};

/// An item is one of the chosen, whose place is the number of stronger ones.
struct RankPeaks {
  static constexpr const char* name = "RankPeaks";
  static constexpr int warps = 1;
  using Shared = NothingShared;

  Peaks peaks;
  List<Corner> corners;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int item, int /*items*/) const {
    const int chosen = *peaks.chosen;
    if (item >= chosen) return;
    const Key key = peaks.odd[item];
    int rank = 0;
    team.each(chosen, [&](int i) { rank += static_cast<Long>(peaks.odd[i]) > static_cast<Long>(key) ? 1 : 0; });
    rank = team.sum(rank);
    if (team.rank != 0 || rank >= corners.head->count) return;
    const Peaks::Cell cell = peaks.cell(Peaks::x_of(key), Peaks::y_of(key));
    corners.items()[rank] = {static_cast<float>(256 * Peaks::x_of(key) + cell.dx) / 256,
                             static_cast<float>(256 * Peaks::y_of(key) + cell.dy) / 256, team.float_of(cell.score)};
  }
};

}  // namespace framelane::kernels
