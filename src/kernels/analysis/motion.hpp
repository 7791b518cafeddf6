#pragma once

// The shift, turn and zoom that the most of the picture agrees on: pairs of tracks each propose one, and the winner is
// refined by least squares.

#include "kernels/analysis/tracks.hpp"

namespace framelane::kernels {

struct Moves {
  static constexpr int proposals = 256;

  const Move* all;
  /// The last frame's tracks, which are as many.
  const ListHead* tracks;
  Spot centre;
  /// For each proposal.
  int* votes;

  /// About the centre.
  [[nodiscard]] Move at(int i) const {
    return {{all[i].from.x - centre.x, all[i].from.y - centre.y}, {all[i].to.x - centre.x, all[i].to.y - centre.y}};
  }
};

/// Sums over moves, in 256ths of a pixel.
struct Fit {
  Long count = 0, x = 0, y = 0, u = 0, v = 0, squares = 0, dots = 0, crosses = 0;

  void add(const Move& move) {
    const Long from_x = move.from.x;
    const Long from_y = move.from.y;
    ++count, x += from_x, y += from_y, u += move.to.x, v += move.to.y;
    squares += from_x * from_x + from_y * from_y;
    dots += from_x * move.to.x + from_y * move.to.y;
    crosses += from_x * move.to.y - from_y * move.to.x;
  }

  /// In 256ths too. It has no inliers if the moves all start at one place.
  [[nodiscard]] Similarity solve() const {
    const auto real = [](Long value) { return static_cast<double>(value); };
    const double spread = real(count) * real(squares) - real(x) * real(x) - real(y) * real(y);
    if (spread < 256 * 256) return {};
    const double a = (real(count) * real(dots) - real(x) * real(u) - real(y) * real(v)) / spread;
    const double b = (real(count) * real(crosses) - real(x) * real(v) + real(y) * real(u)) / spread;
    return {a, b, (real(u) - a * real(x) + b * real(y)) / real(count),
            (real(v) - b * real(x) - a * real(y)) / real(count), static_cast<int>(count)};
  }
};

/// Calls `work(move)` for each track that ends within `reach` pixels of where the similarity puts it.
template <class Team, class Work>
void each_inlier(Team team, const Moves& moves, const Similarity& similarity, float reach, Work work) {
  const auto a = static_cast<float>(similarity.a - 1);
  const auto b = static_cast<float>(similarity.b);
  const auto dx = static_cast<float>(similarity.dx);
  const auto dy = static_cast<float>(similarity.dy);
  team.each(similarity.inliers > 0 ? moves.tracks->count : 0, [&](int i) {
    const Move move = moves.at(i);
    const auto x = static_cast<float>(move.from.x);
    const auto y = static_cast<float>(move.from.y);
    const float miss_x = a * x - b * y + dx - static_cast<float>(move.to.x - move.from.x);
    const float miss_y = b * x + a * y + dy - static_cast<float>(move.to.y - move.from.y);
    if (moves.all[i].is_kept() && miss_x * miss_x + miss_y * miss_y < 256 * 256 * reach * reach) work(move);
  });
}

/// From two tracks that look random, and are the same on every run.
inline Similarity proposal(const Moves& moves, int number) {
  const int count = moves.tracks->count;
  Fit fit;
  for (unsigned attempt = 0; attempt < 32 && fit.count < 2 && count > 0; ++attempt) {
    unsigned mixed = (number * 32 + attempt + 1) * 0x9e3779b1U;
    mixed = (mixed ^ mixed >> 15) * 0x85ebca6bU;
    const int i = static_cast<int>(Key{mixed ^ mixed >> 13} * count >> 32);
    if (moves.all[i].is_kept()) fit.add(moves.at(i));
  }
  return fit.solve();
}

/// An item is a proposal. It has a vote from each cell of a grid in which a track agrees with it, so that a small
/// object with many corners does not win over a plain background.
struct VoteOnMotion {
  static constexpr const char* name = "VoteOnMotion";
  static constexpr int warps = 4;
  static constexpr int grid = 8;
  struct Shared {
    int agrees[grid * grid];
  };

  Moves moves;

  template <class Team>
  void run(Team team, Shared& shared, int item, int /*items*/) const {
    constexpr int most_tracks = 1 << 14;
    team.each(grid * grid, [&](int cell) { shared.agrees[cell] = 0; });
    team.sync();
    int votes = 0;
    each_inlier(team, moves, proposal(moves, item), 0.7F, [&](const Move& move) {
      const auto cell = [](int at, int centre) { return (at + centre) * (grid / 2) / (centre + 1); };
      shared.agrees[cell(move.from.y, moves.centre.y) * grid + cell(move.from.x, moves.centre.x)] = most_tracks;
      ++votes;  // These only break ties.
    });
    team.sync();
    team.each(grid * grid, [&](int cell) { votes += shared.agrees[cell]; });
    votes = team.sum(votes);
    if (team.rank == 0) moves.votes[item] = votes;
  }
};

/// One item.
struct FitMotion {
  static constexpr const char* name = "FitMotion";
  static constexpr int warps = 8;
  using Shared = NothingShared;

  Moves moves;
  ListHead* tracks;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int /*item*/, int /*items*/) const {
    constexpr int fewest_inliers = 8;
    int winner = 0;
    team.each(Moves::proposals, [&](int i) { winner = greater(winner, moves.votes[i] * Moves::proposals + i); });
    Similarity best = proposal(moves, team.most(winner) % Moves::proposals);
    for (int round = 0; round < 2; ++round) {
      Fit fit;
      each_inlier(team, moves, best, round == 0 ? 0.7F : 0.5F, [&](const Move& move) { fit.add(move); });
      best = Fit{team.sum(fit.count), team.sum(fit.x),       team.sum(fit.y),    team.sum(fit.u),
                 team.sum(fit.v),     team.sum(fit.squares), team.sum(fit.dots), team.sum(fit.crosses)}
                 .solve();
    }
    int followed = 0;
    team.each(moves.tracks->count, [&](int i) { followed += moves.all[i].is_kept() ? 1 : 0; });
    const bool is_reliable = best.inliers >= greater(fewest_inliers, team.sum(followed) / 5);
    if (team.rank == 0)
      tracks->motion =
          is_reliable ? Similarity{best.a, best.b, best.dx / 256, best.dy / 256, best.inliers} : Similarity{};
  }
};

}  // namespace framelane::kernels
