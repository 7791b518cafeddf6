// Canny's detector up to the hysteresis, with OpenCV's choices at every tie. An edge is one word: four times its
// strength |gx| + |gy|, plus its direction.

/// Deeper samples would not leave room for the direction.
constexpr int most_edge_bits = 11;
constexpr int strongest_edge = 6 * ((1 << most_edge_bits) - 1);

template <class Taps>
struct ShallowTaps {
  Taps in;

  auto operator()(int dx, int dy) const {
    return within<0, least(decltype(in())::high, (1 << most_edge_bits) - 1)>(in(dx, dy));
  }
};

/// Directions 0 to 3 are across, down, and the falling and the rising diagonal.
struct EdgeStrength {
  static constexpr const char* name = "EdgeStrength";
  static constexpr Footprint footprint{
      .radius_x = 1, .radius_y = 1, .border = Border::repeat, .depths = Depths::to_words};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps in) {
    constexpr int one = 1 << 15;
    constexpr int tan_22_5 = 13573;
    const auto gx = gradient<3, true>(ShallowTaps<Taps>{in});
    const auto gy = gradient<3, false>(ShallowTaps<Taps>{in});
    const auto x = magnitude(gx);
    const auto y = magnitude(gy);
    const auto is_across = exceeds(mul<tan_22_5>(x), mul<one>(y));
    const auto is_down = exceeds(mul<one>(y), mul<tan_22_5 + 2 * one>(x));
    const auto diagonal = within<0, 3>(exceeds(x + y, magnitude(gx + gy)) + constant<2>());
    return mul<4>(x + y) + choose(within<0, 1>(is_across + is_down), is_down, diagonal);
  }
};

/// Of two channels' edges the stronger, or the first on a tie.
struct StrongerEdge {
  static constexpr const char* name = "StrongerEdge";
  static constexpr Footprint footprint{.inputs = 2, .depths = Depths::words};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps first, Taps second) {
    return choose(exceeds(shift_down<2>(second()), shift_down<2>(first())), second(), first());
  }
};

/// Where an edge is stronger than its two neighbours in its direction: how many of two levels it exceeds. Else zero.
struct EdgePeaks {
  static constexpr const char* name = "EdgePeaks";
  static constexpr Footprint footprint{
      .radius_x = 1, .radius_y = 1, .border = Border::zero, .depths = Depths::from_words};

  /// Neither is more than `strongest_edge`.
  struct Params {
    int weak_above;
    int strong_above;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    // Along an axis an edge may tie with the neighbour after it, and must beat all others.
    const auto beaten = [](auto edge) { return within<0, 0xffff>(within<0, 0xfffb>(edge) + constant<4>()); };
    const auto across = larger(beaten(in(-1, 0)), in(1, 0));
    const auto down = larger(beaten(in(0, -1)), in(0, 1));
    const auto falling = beaten(larger(in(-1, -1), in(1, 1)));
    const auto rising = beaten(larger(in(1, -1), in(-1, 1)));
    const Truth odd = bit<0>(in());
    const auto rival = choose(bit<1>(in()), choose(odd, rising, falling), choose(odd, down, across));

    const auto strength = shift_down<2>(in());
    const auto grade = exceeds(strength, uniform<0, strongest_edge>(params.weak_above)) +
                       exceeds(strength, uniform<0, strongest_edge>(params.strong_above));
    return choose(exceeds(shift_down<2>(rival), strength), constant<0>(), grade);
  }
};
