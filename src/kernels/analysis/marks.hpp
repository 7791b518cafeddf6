#pragma once

// Lists as marks on a plane of bytes, which `Paint` then colours. A kernel writes only one value, so it does not matter
// which of two marks comes first.

#include "kernels/analysis/blobs.hpp"
#include "kernels/analysis/tracks.hpp"

namespace framelane::kernels {

struct Canvas {
  static constexpr Byte faint = 128;
  static constexpr Byte solid = 255;

  Bytes marks;
  /// Its pixels for each of those that the list was measured in.
  float across;
  float down;
  /// Of a line.
  int thickness;

  [[nodiscard]] int column(float x) const { return nearest((x + 0.5F) * across - 0.5F); }
  [[nodiscard]] int row(float y) const { return nearest((y + 0.5F) * down - 0.5F); }

  template <class Team>
  void put(Team team, int x, int y, Byte value) const {
    if (x >= 0 && y >= 0 && x < marks.width && y < marks.height) team.agree(marks.row(y) + x, value);
  }

  template <class Team>
  void fill(Team team, int left, int top, int width, int height, Byte value) const {
    team.each(height, width, [&](int y, int x) { put(team, left + x, top + y, value); });
  }
};

/// An item is a row.
struct ClearMarks {
  static constexpr const char* name = "ClearMarks";
  static constexpr int warps = 8;
  using Shared = NothingShared;

  Bytes marks;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int y, int /*items*/) const {
    team.each(marks.width, [row = marks.row(y)](int x) { row[x] = 0; });
  }
};

/// The items share out the list.
template <class Item, class Pen>
struct Mark {
  static constexpr int warps = 2;
  using Shared = NothingShared;

  Canvas canvas;
  List<Item> list;
  Pen pen;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int item, int items) const {
    for (int i = item; i < list.head->count; i += items) pen(team, canvas, list.items()[i], i);
  }
};

/// Inside the region's bounds.
struct BoxPen {
  template <class Team>
  void operator()(Team team, const Canvas& canvas, const Blob& blob, int /*index*/) const {
    const auto scaled = [](int at, float by) { return nearest(static_cast<float>(at) * by); };
    const int left = scaled(blob.x, canvas.across);
    const int top = scaled(blob.y, canvas.down);
    const int width = greater(scaled(blob.x + blob.width, canvas.across) - left, 1);
    const int height = greater(scaled(blob.y + blob.height, canvas.down) - top, 1);
    const int thick = lesser(canvas.thickness, lesser(width, height));
    canvas.fill(team, left, top, width, thick, Canvas::solid);
    canvas.fill(team, left, top + height - thick, width, thick, Canvas::solid);
    canvas.fill(team, left, top, thick, height, Canvas::solid);
    canvas.fill(team, left + width - thick, top, thick, height, Canvas::solid);
  }
};

struct DotPen {
  template <class Team, class Item>
  void operator()(Team team, const Canvas& canvas, const Item& point, int /*index*/) const {
    const int reach = canvas.thickness;
    canvas.fill(team, canvas.column(point.x) - reach, canvas.row(point.y) - reach, 2 * reach + 1, 2 * reach + 1,
                Canvas::solid);
  }
};

struct TrailPen {
  const Trail* trails;

  template <class Team>
  void operator()(Team team, const Canvas& canvas, const Track& /*track*/, int index) const {
    const int thick = canvas.thickness;
    team.each(Trail::length - 1, thick * thick, [&](int piece, int nib) {
      const Trail::Point* ends = trails[index].points + piece;
      const int x = canvas.column(ends[0].x);
      const int y = canvas.row(ends[0].y);
      const int dx = canvas.column(ends[1].x) - x;
      const int dy = canvas.row(ends[1].y) - y;
      const int steps = greater(absolute(dx), absolute(dy));
      for (int step = 0; step < steps; ++step) {
        canvas.put(team, x + dx * step / steps + nib % thick - thick / 2,
                   y + dy * step / steps + nib / thick - thick / 2, Canvas::faint);
      }
    });
  }
};

struct MarkBoxes : Mark<Blob, BoxPen> {
  static constexpr const char* name = "MarkBoxes";
};
struct MarkCorners : Mark<Corner, DotPen> {
  static constexpr const char* name = "MarkCorners";
};
struct MarkTracks : Mark<Track, DotPen> {
  static constexpr const char* name = "MarkTracks";
};
struct MarkTrails : Mark<Track, TrailPen> {
  static constexpr const char* name = "MarkTrails";
};

}  // namespace framelane::kernels
