struct Sobel {
  static constexpr const char* name = "Sobel";
  static constexpr Footprint footprint{.radius_x = 1, .radius_y = 1, .border = Border::mirror};

  struct Params {
    int peak;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    // |gx| + |gy| is the larger of |gx + gy| and |gx - gy|, and those are twice the sums along the two diagonals.
    const auto across = in(1, 0) - in(-1, 0);
    const auto down = in(0, 1) - in(0, -1);
    const auto falling = in(1, 1) - in(-1, -1) + (across + down);
    const auto rising = in(1, -1) - in(-1, 1) + (across - down);
    const auto steepest = larger(larger(falling, rising), -smaller(falling, rising));
    return saturate<Site>(mul<2>(within<0, decltype(steepest)::high>(steepest)), params.peak);
  }
};
