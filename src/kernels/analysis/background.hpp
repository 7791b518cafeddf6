#pragma once

// A picture of what does not move, which follows the camera's exposure at once and all else slowly.

#include "kernels/analysis/basics.hpp"

namespace framelane::kernels {

/// Planes of words, one after the other: the mean of each channel, how far a pixel usually is from that, and for how
/// many frames it has been further.
struct Backdrop {
  /// Seven bits of fraction leave room for what a longer exposure pushes past white.
  static constexpr int unit = 128;

  unsigned short* data;
  int width;
  int height;

  [[nodiscard]] unsigned short* row(int plane, int y) const { return data + (Long{plane} * height + y) * width; }
};

/// An item is a channel. Its gain is the median ratio of the frame to the backdrop, over a grid of pixels that are
/// neither black nor white, so objects that cover less than half of the picture do not sway it. It is zero if the
/// light has gone off, which leaves nothing to compare, or has more than doubled, which would magnify noise.
struct MeasureExposure {
  static constexpr const char* name = "MeasureExposure";
  static constexpr int warps = 32;
  static constexpr int unit = 256;
  static constexpr int ratios = 4 * unit;
  struct Shared {
    int histogram[ratios];
  };

  Bytes channels[3];
  Backdrop backdrop;
  int* gains;

  template <class Team>
  void run(Team team, Shared& shared, int channel, int /*items*/) const {
    constexpr int grid = 64;
    team.each(ratios, [&](int ratio) { shared.histogram[ratio] = 0; });
    if (team.rank == 0) gains[channel] = unit;
    team.sync();
    int samples = 0;
    int switched = 0;
    team.each(grid, grid, [&](int row, int column) {
      const int x = (2 * column + 1) * backdrop.width / (2 * grid);
      const int y = (2 * row + 1) * backdrop.height / (2 * grid);
      const int pixel = channels[channel].row(y)[x];
      const int mean = backdrop.row(channel, y)[x];
      const int level = mean / Backdrop::unit;
      switched += pixel > 2 * level + 8 || level > 4 * pixel + 8 ? 1 : 0;
      if (pixel < 8 || pixel > 250 || mean < 8 * Backdrop::unit) return;
      team.add(&shared.histogram[lesser((pixel * unit * Backdrop::unit + mean / 2) / mean, ratios - 1)], 1);
      ++samples;
    });
    if (team.sum(switched) > grid * grid / 2) {
      if (team.rank == 0) gains[channel] = 0;
      return;
    }
    samples = team.sum(samples);
    team.sync();
    for (int ratio = team.rank, end = 0; ratio < ratios && samples >= grid * grid / 8; ratio += team.size) {
      const int before = team.place(shared.histogram[ratio], end);
      if (before <= samples / 2 && samples / 2 < before + shared.histogram[ratio]) gains[channel] = ratio;
    }
  }
};

/// An item is a row.
template <int Channels>
struct SubtractBackdrop {
  static constexpr const char* name = Channels == 1 ? "SubtractBackdrop<1>" : "SubtractBackdrop<3>";
  static constexpr int warps = 8;
  using Shared = NothingShared;

  Bytes channels[3];
  /// Its data is null on the first frame.
  Backdrop before;
  Backdrop now;
  const int* gains;
  int threshold;
  int patience;
  Bytes mask;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int y, int /*items*/) const {
    if (before.data == nullptr || gains[Channels / 2] == 0) {
      for (int plane = 0; plane < Channels + 2; ++plane) {
        team.each(now.width, [&](int x) {
          now.row(plane, y)[x] = plane < Channels ? channels[plane].row(y)[x] * Backdrop::unit : 0;
        });
      }
      return team.each(now.width, [&](int x) { mask.row(y)[x] = 0; });
    }
    update(team, y, before.row(0, y), now.row(0, y), mask.row(y));
  }

  template <class Team>
  void update(Team team, int y, const unsigned short* __restrict__ from, unsigned short* __restrict__ to,
              Byte* __restrict__ moving) const {
    const SubtractBackdrop own = *this;
    const Long plane = Long{now.width} * now.height;
    int gain[Channels];
    for (int c = 0; c < Channels; ++c) gain[c] = gains[c];
    team.each(own.now.width, [&](int x) {
      int means[Channels];
      int gaps[Channels];
      int furthest = 0;
      for (int c = 0; c < Channels; ++c) {
        means[c] = lesser((from[c * plane + x] * gain[c] + MeasureExposure::unit / 2) / MeasureExposure::unit, 0xffff);
        gaps[c] = own.channels[c].row(y)[x] * Backdrop::unit - lesser(means[c], 255 * Backdrop::unit);
        furthest = greater(furthest, absolute(gaps[c]));
      }
      const int usual = from[Channels * plane + x];
      const int stay = from[(Channels + 1) * plane + x];
      const bool is_off = furthest > greater(own.threshold * Backdrop::unit, 4 * usual);
      const bool has_parked = is_off & (stay >= own.patience);
      for (int c = 0; c < Channels; ++c) {
        const int learnt = is_off ? means[c] : means[c] + gaps[c] / 16;
        to[c * plane + x] = has_parked ? own.channels[c].row(y)[x] * Backdrop::unit : learnt;
      }
      to[Channels * plane + x] = is_off ? usual : usual + (furthest - usual) / 64;
      to[(Channels + 1) * plane + x] = has_parked ? 0 : is_off ? stay + 1 : stay / 2;
      moving[x] = is_off != has_parked ? 255 : 0;
    });
  }
};

}  // namespace framelane::kernels
