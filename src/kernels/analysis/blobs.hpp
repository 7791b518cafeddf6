#pragma once

// Connected regions. The nodes are runs of set pixels within a 32x32 tile. They are joined within each tile and then
// across the tiles' edges, always under the one that comes first, so a region's root is its first pixel's run.

#include "kernels/analysis/basics.hpp"

namespace framelane::kernels {

struct Blob {
  int x;
  int y;
  int width;
  int height;
  int area;
  double cx;
  double cy;
};

struct BlobSums {
  int left;
  int right;
  int bottom;
  int area;
  Key x;
  Key y;

  template <class Team>
  void add(Team team, const BlobSums& part) {
    team.lower(&left, part.left);
    team.raise(&right, part.right);
    team.raise(&bottom, part.bottom);
    team.add(&area, part.area);
    team.add(&x, part.x);
    team.add(&y, part.y);
  }
};

/// Runs start at least two columns apart, so a run's number is its row times `pitch()` plus half its first column.
struct Runs {
  int words;
  int rows;
  /// A bit for each pixel, and one for the start of each run that is a root within its tile.
  unsigned* bits;
  unsigned* heads;
  int* parents;
  /// One for each 2x2 cell, in which at most one root can start.
  BlobSums* sums;

  [[nodiscard]] constexpr int pitch() const { return 16 * words; }
  [[nodiscard]] int run_at(int word, int y, int start) const { return y * pitch() + 16 * word + start / 2; }
  [[nodiscard]] BlobSums& sums_of(int run) const { return sums[run / pitch() / 2 * pitch() + run % pitch()]; }
};

constexpr unsigned run_starts(unsigned bits) { return bits & ~(bits << 1); }
/// The addition's carry clears the run.
constexpr unsigned run_from(unsigned bits, int start) { return bits & ~(bits + (1U << start)); }

template <class Team>
int start_of_run(Team team, unsigned bits, int position) {
  return team.highest_bit(run_starts(bits) & ((2U << position) - 1));
}

/// It shortens the path as it goes, and any number of threads may be joining meanwhile.
template <class Team>
int root_of(Team team, int* parents, int node) {
  for (int parent = team.observe(parents + node); parent != node;) {
    const int next = team.observe(parents + parent);
    if (next != parent) team.lower(parents + node, next);
    node = parent;
    parent = next;
  }
  return node;
}

template <class Team>
void join(Team team, int* parents, int a, int b) {
  while (true) {
    a = root_of(team, parents, a);
    b = root_of(team, parents, b);
    if (a == b) return;
    const int later = greater(a, b);
    b = lesser(a, b);
    a = team.lower(parents + later, b);
    if (a == later) return;  // Otherwise another thread came first, and its choice has yet to be joined.
  }
}

/// Calls `work(start, start_above)` for each two runs of neighbouring rows that touch.
template <class Team, class Work>
void each_contact(Team team, unsigned bits, unsigned above, Work work) {
  each_bit(team, run_starts(bits), [&](int start) {
    const unsigned run = run_from(bits, start);
    each_bit(team, run_starts((run | run << 1 | run >> 1) & above),
             [&](int position) { work(start, start_of_run(team, above, position)); });
  });
}

/// An item is a tile.
struct LabelTiles {
  static constexpr const char* name = "LabelTiles";
  static constexpr int warps = 1;
  struct Shared {
    unsigned bits[32];
    int parents[32 * 16];
  };

  Bytes mask;
  Runs runs;

  template <class Team>
  void run(Team team, Shared& tile, int item, int /*items*/) const {
    const int word = item % runs.words;
    const int top = item / runs.words * 32;
    const int rows = lesser(32, runs.rows - top);
    const auto local = [](int y, int start) { return 16 * y + start / 2; };
    const auto global = [&](int node) { return runs.run_at(word, top + node / 16, node % 16 * 2); };
    const auto each_run = [&](int y, auto work) { each_bit(team, run_starts(tile.bits[y]), work); };

    team.pack(mask, 32 * word, top, tile.bits);
    team.sync();
    team.each(rows, [&](int y) { each_run(y, [&](int start) { tile.parents[local(y, start)] = local(y, start); }); });
    team.sync();
    team.each(rows - 1, [&](int y) {
      each_contact(team, tile.bits[y + 1], tile.bits[y],
                   [&](int start, int above) { join(team, tile.parents, local(y + 1, start), local(y, above)); });
    });
    team.sync();
    team.each(rows, [&](int y) {
      unsigned heads = 0;
      each_run(y, [&](int start) {
        const int root = root_of(team, tile.parents, local(y, start));
        runs.parents[global(local(y, start))] = global(root);
        if (root != local(y, start)) return;
        heads |= 1U << start;
        runs.sums_of(global(root)) = sums_of(team, tile.bits[y], word, top + y, start);
      });
      runs.bits[(top + y) * runs.words + word] = tile.bits[y];
      runs.heads[(top + y) * runs.words + word] = heads;
    });
    team.sync();
    team.each(rows, [&](int y) {
      each_run(y, [&](int start) {
        const int root = root_of(team, tile.parents, local(y, start));
        if (root != local(y, start))
          runs.sums_of(global(root)).add(team, sums_of(team, tile.bits[y], word, top + y, start));
      });
    });
  }

  template <class Team>
  static BlobSums sums_of(Team team, unsigned bits, int word, int y, int start) {
    const int left = 32 * word + start;
    const int right = 32 * word + team.highest_bit(run_from(bits, start));
    const int area = right - left + 1;
    return {left, right, y, area, static_cast<Key>((left + right) * area / 2), static_cast<Key>(y * area)};
  }
};

/// An item is a tile, which joins across its top and left edges. The left one takes the corners too.
struct JoinTiles {
  static constexpr const char* name = "JoinTiles";
  static constexpr int warps = 1;
  using Shared = NothingShared;

  Runs runs;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int item, int /*items*/) const {
    const int word = item % runs.words;
    const int top = item / runs.words * 32;
    const auto bits_at = [&](int x, int y) {
      return x >= 0 && y >= 0 && y < runs.rows ? runs.bits[y * runs.words + x] : 0;
    };
    team.each(lesser(32, runs.rows - top), [&](int row) {
      const int y = top + row;
      const unsigned own = bits_at(word, y);
      if (row == 0) {
        each_contact(team, own, bits_at(word, y - 1), [&](int start, int above) {
          join(team, runs.parents, runs.run_at(word, y, start), runs.run_at(word, y - 1, above));
        });
      }
      if ((own & 1) == 0) return;
      const auto touches = [&](int dy) { return bits_at(word - 1, y + dy) >> 31 != 0; };
      const bool row_above_has = row > 0 && touches(-1) && (bits_at(word, y - 1) & 1) != 0;
      for (int dy = -1; dy <= 1; ++dy) {
        if (!touches(dy) || (dy == 0 ? row_above_has : touches(0))) continue;
        const int start = start_of_run(team, bits_at(word - 1, y + dy), 31);
        join(team, runs.parents, runs.run_at(word, y, 0), runs.run_at(word - 1, y + dy, start));
      }
    });
  }
};

/// An item is a row.
struct GatherBlobs {
  static constexpr const char* name = "GatherBlobs";
  static constexpr int warps = 2;
  using Shared = NothingShared;

  Runs runs;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int y, int /*items*/) const {
    team.each(runs.words, [&](int word) {
      unsigned& heads = runs.heads[y * runs.words + word];
      each_bit(team, heads, [&](int start) {
        const int own = runs.run_at(word, y, start);
        const int root = root_of(team, runs.parents, own);
        if (root == own) return;
        runs.sums_of(root).add(team, runs.sums_of(own));
        heads &= ~(1U << start);
      });
    });
  }
};

/// An item is a row. Only the roots of regions that are large enough keep their heads.
struct CountBlobs {
  static constexpr const char* name = "CountBlobs";
  static constexpr int warps = 2;
  using Shared = NothingShared;

  Runs runs;
  int least_area;
  int* counts;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int y, int /*items*/) const {
    int count = 0;
    team.each(runs.words, [&](int word) {
      unsigned& heads = runs.heads[y * runs.words + word];
      each_bit(team, heads, [&](int start) {
        const bool is_kept = runs.sums_of(runs.run_at(word, y, start)).area >= least_area;
        count += is_kept ? 1 : 0;
        if (!is_kept) heads &= ~(1U << start);
      });
    });
    count = team.sum(count);
    if (team.rank == 0) counts[y] = count;
  }
};

/// An item is a row.
struct ListBlobs {
  static constexpr const char* name = "ListBlobs";
  static constexpr int warps = 2;
  using Shared = NothingShared;

  Runs runs;
  const int* counts;
  List<Blob> blobs;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int y, int /*items*/) const {
    const bool is_last = y == runs.rows - 1;
    if (counts[y] == 0 && !is_last) return;
    int end = 0;
    team.each(y, [&](int above) { end += counts[above]; });
    end = team.sum(end);
    for (int word = team.rank; word - team.rank < runs.words; word += team.size) {
      const unsigned heads = word < runs.words ? runs.heads[y * runs.words + word] : 0;
      int count = 0;
      each_bit(team, heads, [&](int) { ++count; });
      Blob* next = blobs.items() + team.place(count, end);
      each_bit(team, heads, [&](int start) {
        const BlobSums sums = runs.sums_of(runs.run_at(word, y, start));
        *next++ = {sums.left,
                   y,
                   sums.right - sums.left + 1,
                   sums.bottom - y + 1,
                   sums.area,
                   static_cast<double>(sums.x) / sums.area,
                   static_cast<double>(sums.y) / sums.area};
      });
    }
    if (is_last && team.rank == 0) blobs.head->count = end;
  }
};

}  // namespace framelane::kernels
