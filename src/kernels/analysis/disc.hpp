#pragma once

#include "kernels/analysis/basics.hpp"

namespace framelane::kernels {

/// The pixels that are nearer to a point than some distance, in a picture of a bit for each.
struct Disc {
  int x;
  int y;
  int distance;
  int width;
  int height;

  [[nodiscard]] int rows() const { return greater(2 * distance - 1, 0); }

  /// Calls `work(y, word, mask)` for each 32 columns that one of its rows meets.
  template <class Team, class Work>
  void each_word(Team team, int row, Work work) const {
    const int dy = row - (distance - 1);
    if (y + dy < 0 || y + dy >= height) return;
    const int reach = static_cast<int>(team.root(static_cast<float>(distance * distance - dy * dy - 1)));
    const int left = greater(x - reach, 0);
    const int right = lesser(x + reach, width - 1);
    for (int word = left / 32; word <= right / 32; ++word) {
      work(y + dy, word, ~0U << greater(left - 32 * word, 0) & ~0U >> greater(32 * word + 31 - right, 0));
    }
  }
};

}  // namespace framelane::kernels
