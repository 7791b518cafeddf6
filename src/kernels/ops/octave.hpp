// Resampling by a factor of two, which needs no table and so fuses like any other stencil.

/// Two weights that add up to 16.
struct Blend {
  int weights[2];
};

template <class Value>
auto blended(const Blend& blend, Value first, Value second) {
  return weighted_sum<0, 16 * Value::high>(0, blend.weights, first, second);
}

/// The output of parity P lies between inputs P - 1 and P.
template <int Parity, class Taps>
auto between_columns(const Blend* by_parity, Taps in, int dy) {
  return blended(by_parity[Parity], in(Parity - 1, dy), in(Parity, dy));
}

struct Double {
  static constexpr const char* name = "Double";
  static constexpr Footprint footprint{
      .radius_x = 1, .radius_y = 1, .border = Border::repeat, .across = Rate::twice, .down = Rate::twice};

  /// For even and odd outputs. Centred linear interpolation is {4, 12} and {12, 4}.
  struct Params {
    Blend across[2];
    Blend down[2];
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return shift_round<8>(blended(params.down[Site::y], between_columns<Site::x>(params.across, in, Site::y - 1),
                                  between_columns<Site::x>(params.across, in, Site::y)));
  }
};

struct DoubleWidth {
  static constexpr const char* name = "DoubleWidth";
  static constexpr Footprint footprint{.radius_x = 1, .border = Border::repeat, .across = Rate::twice};

  struct Params {
    Blend across[2];
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return shift_round<4>(between_columns<Site::x>(params.across, in, 0));
  }
};

struct DoubleHeight {
  static constexpr const char* name = "DoubleHeight";
  static constexpr Footprint footprint{.radius_y = 1, .border = Border::repeat, .down = Rate::twice};

  struct Params {
    Blend down[2];
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return shift_round<4>(blended(params.down[Site::y], in(0, Site::y - 1), in(0, Site::y)));
  }
};

/// The mean of each 2×2 cell.
struct Halve {
  static constexpr const char* name = "Halve";
  static constexpr Footprint footprint{.border = Border::repeat, .across = Rate::half, .down = Rate::half};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps in) {
    return shift_evenly<2, Site>(in(0, 0) + in(1, 0) + in(0, 1) + in(1, 1));
  }
};

/// A blend of each pair of columns. {16, 0} and {0, 16} pick the even and the odd ones.
struct HalveWidth {
  static constexpr const char* name = "HalveWidth";
  static constexpr Footprint footprint{.border = Border::repeat, .across = Rate::half};

  struct Params {
    Blend across;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return shift_evenly<4, Site>(blended(params.across, in(0, 0), in(1, 0)));
  }
};

struct HalveHeight {
  static constexpr const char* name = "HalveHeight";
  static constexpr Footprint footprint{.border = Border::repeat, .down = Rate::half};

  struct Params {
    Blend down;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return shift_evenly<4, Site>(blended(params.down, in(0, 0), in(0, 1)));
  }
};
