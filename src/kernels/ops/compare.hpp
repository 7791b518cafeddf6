/// 255 above the level, else 0.
struct Threshold {
  static constexpr const char* name = "Threshold";
  static constexpr Footprint footprint{.depths = Depths::to_bytes, .makes_mask = true};

  /// The level must be a value that the input plane can hold.
  struct Params {
    int level;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return mul<255>(exceeds(in(), uniform<0, decltype(in())::high>(params.level)));
  }
};

/// The absolute difference, or zero while there is nothing to compare with.
struct Distance {
  static constexpr const char* name = "Distance";
  static constexpr Footprint footprint{.inputs = 2};

  struct Params {
    int enabled;  ///< 1 or 0
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps a, Taps b) {
    return weighted_sum<0, Site::top>(0, &params.enabled, distance(a(), b()));
  }
};

/// The first input where the second is not zero.
struct Mask {
  static constexpr const char* name = "Mask";
  static constexpr Footprint footprint{.inputs = 2};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps in, Taps open) {
    return choose(clamp<0, 1>(open()), in(), constant<0>());
  }
};

template <bool Higher>
struct Extremum {
  static constexpr Footprint footprint{.inputs = 2};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps a, Taps b) {
    return Higher ? larger(a(), b()) : smaller(a(), b());
  }
};

struct Minimum : Extremum<false> {
  static constexpr const char* name = "Minimum";
};

struct Maximum : Extremum<true> {
  static constexpr const char* name = "Maximum";
};
