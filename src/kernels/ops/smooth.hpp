/// One axis of a symmetric filter, with a mirrored border. Between the two axes bytes are words with 8 more bits.
template <int Radius, bool Across>
struct Smoothing {
  static constexpr int weight_bits = 15;
  static constexpr Footprint footprint{.radius_x = Across ? Radius : 0,
                                       .radius_y = Across ? 0 : Radius,
                                       .border = Border::mirror,
                                       .depths = Across ? Depths::to_words : Depths::from_words};

  /// The weights of all taps add up to 2^weight_bits.
  struct Params {
    int by_distance[Radius + 1];
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    constexpr int shift = weight_bits + (Site::top == 255 ? 8 : 0) - (decltype(in())::high == 255 ? 8 : 0);
    constexpr Bound high = ((Bound{Site::top} + 1) << shift) - 1;
    return shift_down<shift>(sum<high, Radius>(1 << (shift - 1), params.by_distance, in));
  }

 private:
  template <Bound High, int Distance, class Taps, class... Pairs>
  static auto sum(int rounding, const int* weights, Taps in, Pairs... further) {
    if constexpr (Distance == 0) {
      return weighted_sum<0, High>(rounding, weights, in(), further...);
    } else {
      const auto pair = Across ? in(-Distance, 0) + in(Distance, 0) : in(0, -Distance) + in(0, Distance);
      return sum<High, Distance - 1>(rounding, weights, in, pair, further...);
    }
  }
};

constexpr int most_smoothing_radius = 7;

template <int Radius>
struct SmoothAcross : Smoothing<Radius, true> {
  static constexpr auto name = numbered("SmoothAcross", Radius);
};

template <int Radius>
struct SmoothDown : Smoothing<Radius, false> {
  static constexpr auto name = numbered("SmoothDown", Radius);
};

/// A pixel plus a multiple of its difference from a blurred one.
struct Unsharp {
  static constexpr const char* name = "Unsharp";
  static constexpr Footprint footprint{.inputs = 2};
  static constexpr int most_amount = 10;

  struct Params {
    float amount;
    int peak;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps sharp, Taps soft) {
    constexpr Bound most = Bound{most_amount} * Site::top;
    return saturate<Site>(sharp() + rounded<-most, most>(real(sharp() - soft()) * Real::all(params.amount)),
                          params.peak);
  }
};
