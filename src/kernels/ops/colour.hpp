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
