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

/// Stands for the size of Scharr's operator, which is three pixels wide too.
constexpr int scharr = 0;

/// The difference from one side to the other, in the row or column at `side`.
template <int Size, bool Across, class Taps>
auto rise(Taps in, int side) {
  const auto over = [&](int reach) {
    return Across ? in(reach, side) - in(-reach, side) : in(side, reach) - in(side, -reach);
  };
  if constexpr (Size == 7) {
    return mul<5>(over(1)) + mul<4>(over(2)) + over(3);
  } else if constexpr (Size == 5) {
    return mul<2>(over(1)) + over(2);
  } else {
    return over(1);
  }
}

/// OpenCV's Sobel or Scharr derivative along one axis.
template <int Size, bool Across, class Taps>
auto gradient(Taps in) {
  const auto own = rise<Size, Across>(in, 0);
  const auto beside = [&](int side) { return rise<Size, Across>(in, -side) + rise<Size, Across>(in, side); };
  if constexpr (Size == 7) {
    return mul<20>(own) + mul<15>(beside(1)) + mul<6>(beside(2)) + beside(3);
  } else if constexpr (Size == 5) {
    return mul<6>(own) + mul<4>(beside(1)) + beside(2);
  } else if constexpr (Size == 3) {
    return mul<2>(own) + beside(1);
  } else {
    return mul<10>(own) + mul<3>(beside(1));
  }
}

/// A gradient as a signed word, or its magnitude as an unsigned one.
template <int Size, bool Across>
struct Slope {
  static constexpr int radius = Size == scharr ? 1 : Size / 2;
  static constexpr Footprint footprint{
      .radius_x = radius, .radius_y = radius, .border = Border::mirror, .depths = Depths::to_words};

  /// {1, 32767} keeps the sign, and {-1, 65535} drops it.
  struct Params {
    int sign;
    int most;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    const auto slope = gradient<Size, Across>(in);
    constexpr Bound steepest = decltype(slope)::high;
    const auto result = larger(slope, weighted_sum<-steepest, steepest>(0, &params.sign, slope));
    if constexpr (steepest < 0x8000) {
      return low_word(result);
    } else {
      return low_word(smaller(larger(result, constant<-0x8000>()), uniform<0, 0xffff>(params.most)));
    }
  }
};

template <int Size>
struct SlopeAcross : Slope<Size, true> {
  static constexpr auto name = numbered("SlopeAcross", Size);
};

template <int Size>
struct SlopeDown : Slope<Size, false> {
  static constexpr auto name = numbered("SlopeDown", Size);
};

/// The L1 or L2 norm of two magnitudes.
template <int Power>
struct Norm {
  static constexpr auto name = numbered("Norm", Power);
  static constexpr Footprint footprint{.inputs = 2, .depths = Depths::from_words};

  struct Params {
    int peak;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps across, Taps down) {
    const auto x = clamp<0, Site::top>(across());
    const auto y = clamp<0, Site::top>(down());
    if constexpr (Power == 1) {
      return saturate<Site>(x + y, params.peak);
    } else {
      return saturate<Site>(rounded<0, 2 * Site::top>(root(real(x) * real(x) + real(y) * real(y))), params.peak);
    }
  }
};
