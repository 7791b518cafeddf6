/// A weighted sum of three bytes in 256ths. It is within one level of exact, and stays in 16-bit lanes.
struct Mix {
  static constexpr const char* name = "Mix";
  static constexpr Footprint footprint{.inputs = 3, .depths = Depths::bytes};

  /// The sum must stay between 0 and 65535 for all inputs. The offset includes the rounding.
  struct Params {
    int weights[3];
    int offset;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps a, Taps b, Taps c) {
    return shift_down<8>(weighted_sum<0, 0xffff>(params.offset, params.weights, a(), b(), c()));
  }
};

/// A Mix whose weights have six more bits, in a second sum that stays in 16-bit lanes too.
struct FineMix {
  static constexpr const char* name = "FineMix";
  static constexpr Footprint footprint = Mix::footprint;

  /// Both the second sum and the whole must stay between 0 and 65535.
  struct Params {
    Mix::Params coarse;
    Mix::Params sixty_fourths;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps a, Taps b, Taps c) {
    const Mix::Params& fine = params.sixty_fourths;
    const auto rest = shift_down<6>(weighted_sum<0, 0xffff>(fine.offset, fine.weights, a(), b(), c()));
    const int* const weights = params.coarse.weights;
    const int with_rest[] = {weights[0], weights[1], weights[2], 1};
    return shift_down<8>(weighted_sum<0, 0xffff>(params.coarse.offset, with_rest, a(), b(), c(), rest));
  }
};

/// A clamped fixed-point sum of weighted planes, of any depth.
template <int Inputs>
struct Affine {
  static constexpr Footprint footprint{.inputs = Inputs, .depths = Depths::any};

  /// The sum must fit 32 signed bits. The offset includes the rounding.
  struct Params {
    int weights[Inputs];
    int offset;
    int fraction_bits;
    int peak;
  };

  template <class Site, class... Taps>
  static auto at(const Params& params, Taps... in) {
    const auto sum = weighted_sum<-0x7fffffff, 0x7fffffff>(params.offset, params.weights, in()...);
    return saturate<Site>(shift_down_by(sum, params.fraction_bits), params.peak);
  }
};

struct Scale : Affine<1> {
  static constexpr const char* name = "Scale";
};

struct Combine : Affine<3> {
  static constexpr const char* name = "Combine";
};

/// Any tone curve.
struct Lookup {
  static constexpr const char* name = "Lookup";
  static constexpr Footprint footprint{.depths = Depths::any};

  /// The executor points this at its copy of the stage's table.
  struct Params {
    const int* table;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return lookup<(Site::top)>(params.table, in());  // Without the brackets, clang 14 takes < for a comparison.
  }
};
