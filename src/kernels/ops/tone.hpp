struct Invert {
  static constexpr const char* name = "Invert";
  static constexpr Footprint footprint{};

  struct Params {
    int peak;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return difference(uniform<0, Site::top>(params.peak), saturate<Site>(in(), params.peak));
  }
};

/// Takes black to zero, and the samples from there to white up by a gain.
struct Stretch {
  static constexpr const char* name = "Stretch";
  static constexpr Footprint footprint{};

  /// White must end up as a value that the plane can hold.
  struct Params {
    int black;
    int white;
    float gain;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    const auto black = uniform<0, Site::top>(params.black);
    const auto sample = smaller(larger(in(), black), uniform<0, Site::top>(params.white));
    return rounded<0, Site::top>(real(difference(sample, black)) * Real::all(params.gain));
  }
};

/// For red, green and blue.
struct Gains {
  static constexpr int most = 16;

  float gains[3];
};

template <class Site, class Value>
auto amplified(Value sample, float gain) {
  if constexpr (Site::top == 255) {
    // Bytes stay in 16-bit lanes, by taking the gain a byte at a time.
    const int fixed = static_cast<int>(gain * 0x1p16F);
    const int parts[] = {fixed & 0xff, fixed >> 8 & 0xff, 1, fixed >> 16, 1};
    const auto finest = shift_down<8>(weighted_sum<0, 0xffff>(0x80, parts, sample));
    const auto fraction = shift_down<8>(weighted_sum<0, 0xffff>(0x80, parts + 1, sample, finest));
    return clamp<0, 255>(weighted_sum<0, 0xffff>(0, parts + 3, sample, fraction));
  } else {
    return clamp<0, Site::top>(rounded<0, Gains::most * Site::top>(real(sample) * Real::all(gain)));
  }
}

struct Balance {
  static constexpr const char* name = "Balance";
  static constexpr Footprint footprint{.inputs = 3, .outputs = 3};
  using Params = Gains;

  template <class Site, class Taps>
  static auto at(const Params& params, Taps red, Taps green, Taps blue) {
    return Planes<decltype(red()), 3>{{amplified<Site>(red(), params.gains[0]),
                                       amplified<Site>(green(), params.gains[1]),
                                       amplified<Site>(blue(), params.gains[2])}};
  }
};

struct BalanceMosaic {
  static constexpr const char* name = "BalanceMosaic";
  static constexpr Footprint footprint{.period = 2};
  using Params = Gains;

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    return amplified<Site>(in(), params.gains[Site::x + Site::y]);
  }
};

/// A summation turns the sums of its planes into the parameters of a later stage. This one raises the two darker
/// channels' means to the brightest's, so that what the sensor clipped stays white.
struct GreyWorld {
  static constexpr const char* name = "GreyWorld";
  static constexpr int inputs = 3;

  static Gains params(const unsigned long long (&sums)[inputs]) {
    unsigned long long brightest = 0;
    for (const unsigned long long sum : sums) brightest = sum > brightest ? sum : brightest;
    Gains result{};
    for (int i = 0; i < inputs; ++i) {
      const double gain = sums[i] == 0 ? 1 : static_cast<double>(brightest) / static_cast<double>(sums[i]);
      result.gains[i] = static_cast<float>(gain < Gains::most ? gain : Gains::most);
    }
    return result;
  }
};

/// `gain * sample + offset` as a float, which is two words side by side.
struct Normalise {
  static constexpr const char* name = "Normalise";
  static constexpr Footprint footprint{.across = Rate::twice, .depths = Depths::to_words};

  struct Params {
    float gain;
    float offset;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    const Px<-0x80000000LL, 0x7fffffff> bits{bits_of(real(in()) * Real::all(params.gain) + Real::all(params.offset))};
    return low_word(shift_down_by(bits, 16 * Site::x));
  }
};
