#pragma once

// Lucas-Kanade on one window. It allows for a change of brightness and of contrast.

#include "kernels/analysis/basics.hpp"

namespace framelane::kernels {

/// In 256ths of a pixel.
struct Spot {
  int x;
  int y;
};

/// The 16x16 pixels around a spot of one picture, to be found again in another. Each thread has a piece of it.
///
/// Samples have four bits of fraction and count from mid-grey, so that all sums over it fit 32 bits.
template <class Team>
class Window {
 public:
  Window(Team team, const Bytes& picture, Spot spot) : team_(team) {
    short around[(rows + 2) * (columns + 2)];
    sample<rows + 2, columns + 2>(picture, {spot.x - 256, spot.y - 256}, around);
    int t = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
    int tt = 0;
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) {
        const short* at = around + (i + 1) * (columns + 2) + j + 1;
        values_[i * columns + j] = *at;
        across_[i * columns + j] = static_cast<short>((at[1] - at[-1]) >> 1);
        down_[i * columns + j] = static_cast<short>((at[columns + 2] - at[-(columns + 2)]) >> 1);
      }
    }
    for (int i = 0; i < pixels; ++i) {
      t += values_[i], x += across_[i], y += down_[i], tt += values_[i] * values_[i];
      xx += across_[i] * across_[i], xy += across_[i] * down_[i], yy += down_[i] * down_[i];
      xt += across_[i] * values_[i], yt += down_[i] * values_[i];
    }
    t_ = team.sum(t), x_ = team.sum(x), y_ = team.sum(y);
    tt_ = spread(team.sum(tt), t_, t_), xt_ = spread(team.sum(xt), x_, t_), yt_ = spread(team.sum(yt), y_, t_);
    xx_ = spread(team.sum(xx), x_, x_), xy_ = spread(team.sum(xy), x_, y_), yy_ = spread(team.sum(yy), y_, y_);
  }

  /// Whether it has slopes of at least a third of a level a pixel in every direction.
  [[nodiscard]] bool has_texture() const {
    constexpr float weakest = 256.0F * 256 * (16.0F / 3) * (16.0F / 3);
    return xx_ + yy_ - team_.root((xx_ - yy_) * (xx_ - yy_) + 4 * xy_ * xy_) > 2 * weakest;
  }

  /// Moves the spot towards where the picture is most like this, until a step is under `close` 256ths. Returns their
  /// correlation before the last step.
  float find(const Bytes& picture, Spot& spot, int close) const {
    constexpr int most_steps = 10;
    constexpr float longest_step = 4 * 256;
    const float scale = 256 / (xx_ * yy_ - xy_ * xy_);
    for (int step = 1;; ++step) {
      short seen[pixels];
      sample<rows, columns>(picture, spot, seen);
      int s = 0, sx = 0, sy = 0;
      int ss = 0, st = 0;
      for (int i = 0; i < pixels; ++i) {
        s += seen[i], ss += seen[i] * seen[i], st += seen[i] * values_[i];
        sx += seen[i] * across_[i], sy += seen[i] * down_[i];
      }
      s = team_.sum(s);
      const float contrast = team_.root(greater(spread(team_.sum(ss), s, s), 1.0F) / tt_);
      const float gain = 1 / bounded(contrast, 0.25F, 4.0F);
      const float off_x = xt_ - gain * spread(team_.sum(sx), s, x_);
      const float off_y = yt_ - gain * spread(team_.sum(sy), s, y_);
      const int dx = nearest(bounded((yy_ * off_x - xy_ * off_y) * scale, -longest_step, longest_step));
      const int dy = nearest(bounded((xx_ * off_y - xy_ * off_x) * scale, -longest_step, longest_step));
      spot = kept_near(picture, {spot.x + dx, spot.y + dy});
      if (step == most_steps || dx * dx + dy * dy < close * close)
        return spread(team_.sum(st), s, t_) / (tt_ * contrast);
    }
  }

  /// What keeps the windows at two spots within the picture, as far as is possible. A margin does not move with the
  /// rest.
  static Spot shift_inside(const Bytes& picture, Spot a, Spot b) {
    const auto along = [](int one, int other, int length) {
      constexpr int reach = (side / 2 + 1) * 256;
      const int forwards = greater(reach - lesser(one, other), 0);
      const int backwards = greater(greater(one, other) + reach - (length - 1) * 256, 0);
      return bounded(forwards > 0 && backwards > 0 ? (forwards - backwards) / 2 : forwards - backwards, -reach, reach);
    };
    return {along(a.x, b.x, picture.width), along(a.y, b.y, picture.height)};
  }

  /// No further outside than the picture's margin allows.
  static Spot kept_near(const Bytes& picture, Spot spot) {
    return {bounded(spot.x, -4 * 256, (picture.width + 3) * 256),
            bounded(spot.y, -4 * 256, (picture.height + 3) * 256)};
  }

 private:
  static constexpr int side = 16;
  static constexpr int pixels = side * side / Team::size;
  static constexpr int columns = lesser(side, pixels);
  static constexpr int rows = pixels / columns;

  /// 256 times the sum of products about the means.
  static float spread(Long products, int a, int b) { return static_cast<float>(256 * products - Long{a} * b); }

  template <int Rows, int Columns>
  void sample(const Bytes& picture, Spot centre, short* samples) const {
    const int x = centre.x - (side - 1) * 128;
    const int y = centre.y - (side - 1) * 128;
    const Byte* from = picture.row((y >> 8) + team_.rank * pixels / side) + (x >> 8) + team_.rank * pixels % side;
    short mixed[(Rows + 1) * Columns];
    const auto right = static_cast<short>(x & 255);
    for (int i = 0; i <= Rows; ++i, from += picture.stride) {
      for (int j = 0; j < Columns; ++j)
        mixed[i * Columns + j] = static_cast<short>((from[j] - 128) * 256 + (from[j + 1] - from[j]) * right);
    }
    const auto lower = static_cast<short>(y & 255);
    const auto upper = static_cast<short>(256 - lower);
    for (int i = 0; i < Rows * Columns; ++i)
      samples[i] = static_cast<short>((mixed[i] * upper + mixed[i + Columns] * lower + 2048) >> 12);
  }

  Team team_;
  short values_[pixels];
  short across_[pixels];
  short down_[pixels];
  /// The sums of those three, and the spreads of their products.
  int t_, x_, y_;
  float tt_, xt_, yt_, xx_, xy_, yy_;
};

}  // namespace framelane::kernels
