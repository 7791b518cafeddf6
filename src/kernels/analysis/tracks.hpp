#pragma once

#include "kernels/analysis/corners.hpp"
#include "kernels/analysis/pyramid.hpp"
#include "kernels/analysis/window.hpp"

namespace framelane::kernels {

struct Track {
  Long id;
  float x;
  float y;
  int age;
};

/// Where a track was on its last frames, the latest first, in whole pixels.
struct alignas(16) Trail {
  static constexpr int length = 16;
  struct Point {
    short x;
    short y;
  };

  Point points[length];
};

/// A list with room for `most`, and after that their trails.
struct Tracks {
  List<Track> list;
  int most;

  [[nodiscard]] constexpr Long trails_offset() const { return (Long{most} * sizeof(Track) + 15) / 16 * 16; }
  [[nodiscard]] Trail* trails() const {
    return reinterpret_cast<Trail*>(reinterpret_cast<Byte*>(list.items()) + trails_offset());
  }
};

/// What became of one of the last frame's tracks.
struct alignas(16) Move {
  static constexpr int lost = -1;

  Spot from;
  Spot to;

  [[nodiscard]] bool is_kept() const { return to.x != lost; }
};

/// An item is one of the last frame's tracks.
struct FollowTracks {
  static constexpr const char* name = "FollowTracks";
  static constexpr int warps = 1;
  using Shared = NothingShared;

  /// The last frame's pyramid and this one's.
  Bytes before[Pyramid::most_levels];
  Bytes now[Pyramid::most_levels];
  int levels;
  List<Track> tracks;
  Move* moves;
  unsigned* occupied;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int item, int /*items*/) const {
    constexpr int backward_levels = 2;
    constexpr int furthest_back = 256;
    if (item >= tracks.head->count) return;
    const Spot from{nearest(256 * tracks.items()[item].x), nearest(256 * tracks.items()[item].y)};
    Spot to = from;
    Spot back = from;
    const Bytes& picture = now[0];
    bool is_kept = true;
    // Forwards, and then back from where that ends.
    for (int way = 0; way < 2 && is_kept; ++way) {
      Spot found = from;
      is_kept = follow(team, way == 0 ? before : now, way == 0 ? now : before,
                       way == 0 ? levels : lesser(levels, backward_levels), to, found) &&
                found.x >= 0 && found.y >= 0 && found.x <= 256 * (picture.width - 1) &&
                found.y <= 256 * (picture.height - 1);
      (way == 0 ? to : back) = found;
    }
    const Long miss = Long{back.x - from.x} * (back.x - from.x) + Long{back.y - from.y} * (back.y - from.y);
    is_kept = is_kept && miss <= furthest_back * furthest_back;
    if (team.rank != 0) return;
    moves[item] = {from, is_kept ? to : Spot{Move::lost, Move::lost}};
    const int x = (to.x + 128) >> 8;
    if (is_kept) team.set(occupied + ((to.y + 128) >> 8) * steps_to_cover(picture.width, 32) + x / 32, 1U << x % 32);
  }

  /// Improves a guess at where a spot of one picture is in another, from a coarse level down.
  template <class Team>
  static bool follow(Team team, const Bytes* from, const Bytes* to, int levels, Spot spot, Spot& guess) {
    constexpr float least_correlation = 0.7F;
    float correlation = 0;
    for (int level = levels - 1; level >= 0; --level) {
      const auto shrunk = [&](Spot at) { return Spot{((at.x + 128) >> level) - 128, ((at.y + 128) >> level) - 128}; };
      const Spot start = shrunk(spot);
      const Spot end = shrunk(guess);
      const Spot aside = Window<Team>::shift_inside(to[level], start, end);
      const Window<Team> window(team, from[level],
                                Window<Team>::kept_near(from[level], {start.x + aside.x, start.y + aside.y}));
      correlation = 0;
      if (!window.has_texture()) continue;
      Spot found = Window<Team>::kept_near(to[level], {end.x + aside.x, end.y + aside.y});
      correlation = window.find(to[level], found, level > 0 ? 24 : 4);
      // What has been covered up at a coarse level would only lead the finer ones astray.
      if (level > 0 && correlation < least_correlation / 2) continue;
      guess = {(found.x - aside.x + 128) * (1 << level) - 128, (found.y - aside.y + 128) * (1 << level) - 128};
    }
    return correlation >= least_correlation;
  }
};

/// One item, which lists the tracks that go on and then starts one at each corner that is far from them all.
struct RenewTracks {
  static constexpr const char* name = "RenewTracks";
  static constexpr int warps = 32;
  using Shared = NothingShared;

  /// Its head is null on the first frame.
  Tracks before;
  Tracks now;
  const Move* moves;
  List<Corner> corners;
  const unsigned* occupied;
  int distance;
  int width;
  int height;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int /*item*/, int /*items*/) const {
    const bool is_first = before.list.head == nullptr;
    const int followed = is_first ? 0 : before.list.head->count;
    int end = 0;
    for (int i = team.rank; i - team.rank < followed; i += team.size) {
      const bool is_kept = i < followed && moves[i].is_kept();
      const int place = team.place(is_kept ? 1 : 0, end);
      if (!is_kept) continue;
      const Track& track = before.list.items()[i];
      put(place,
          {track.id, static_cast<float>(moves[i].to.x) / 256, static_cast<float>(moves[i].to.y) / 256, track.age + 1},
          before.trails() + i);
    }
    const Long first_id = (is_first ? 0 : before.list.head->next_id) - end;
    const int found = corners.head->count;
    for (int i = team.rank; i - team.rank < found && end < now.most; i += team.size) {
      const bool is_new = i < found && is_bare(team, corners.items()[i]);
      const int place = team.place(is_new ? 1 : 0, end);
      if (is_new && place < now.most)
        put(place, {first_id + place, corners.items()[i].x, corners.items()[i].y, 0}, nullptr);
    }
    if (team.rank != 0) return;
    now.list.head->count = lesser(end, now.most);
    now.list.head->next_id = first_id + lesser(end, now.most);
    if (is_first) now.list.head->motion = {};
  }

  template <class Team>
  [[nodiscard]] bool is_bare(Team team, const Corner& corner) const {
    // Nearer than this it would be the same point again.
    const Disc near{nearest(corner.x), nearest(corner.y), greater(distance, 3), width, height};
    unsigned tracks = 0;
    for (int row = 0; row < near.rows(); ++row) {
      near.each_word(team, row, [&](int y, int word, unsigned mask) {
        tracks |= occupied[y * steps_to_cover(width, 32) + word] & mask;
      });
    }
    return tracks == 0;
  }

  void put(int place, const Track& track, const Trail* so_far) const {
    const Trail::Point here{static_cast<short>(nearest(track.x)), static_cast<short>(nearest(track.y))};
    Trail trail = so_far != nullptr ? *so_far : Trail{};
    for (int i = Trail::length - 1; i > 0; --i) trail.points[i] = so_far != nullptr ? trail.points[i - 1] : here;
    trail.points[0] = here;
    now.list.items()[place] = track;
    now.trails()[place] = trail;
  }
};

}  // namespace framelane::kernels
