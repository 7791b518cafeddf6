// Edge-directed debayering, after Pekkucuksen and Altunbasak's gradient-based threshold-free method. It interpolates
// the gap between green and another colour, which varies far less than either, from the sides where it is smoothest.
//
// A gap is a word that spans from minus to plus the highest count, with zero in the middle.

constexpr int no_gap = 0x8000;

/// The gap between the two colours of a pixel's row, that of its column, and its own sample as a word.
struct ColourGaps {
  static constexpr const char* name = "ColourGaps";
  static constexpr Footprint footprint{
      .outputs = 3, .radius_x = 2, .radius_y = 2, .border = Border::mirror, .period = 2, .depths = Depths::to_words};

  struct Params {
    int to_sixteen_bits;  ///< A factor for words.
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    const auto gap = [&](int dx, int dy) {
      const auto other = mul<2>(in(-dx, -dy) + in(dx, dy));
      const auto own = mul<2>(in()) + in(-2 * dx, -2 * dy) + in(2 * dx, 2 * dy);
      const auto quarters = Site::x == Site::y ? other - own : own - other;
      if constexpr (decltype(in())::high == 255) {
        return within<0, 0xffff>(mul<32>(quarters) + constant<no_gap>());
      } else {
        return clamp<0, 0xffff>(
            shift_round<3>(weighted_sum<-(1 << 27), (1 << 27)>(8 * no_gap, &params.to_sixteen_bits, quarters)));
      }
    };
    return Planes<Px<0, 0xffff>, 3>{{gap(1, 0), gap(0, 1), within<0, 0xffff>(in())}};
  }
};

/// The mean of the gaps along one axis, and how rough they are there.
template <int X, int Y>
struct GapRun {
  static constexpr Footprint footprint{
      .outputs = 2, .radius_x = 2 * X, .radius_y = 2 * Y, .border = Border::mirror, .depths = Depths::words};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps in) {
    const auto gap = [&](int i) { return in(i * X, i * Y); };
    const auto change = [&](int i) { return shift_down<2>(distance(gap(i - 1), gap(i + 1))); };
    const auto mean = shift_round<3>(mul<2>(gap(-1) + gap(0) + gap(1)) + gap(-2) + gap(2));
    return Planes<Px<0, 0xffff>, 2>{{mean, within<0, 0xffff>(change(-1) + change(0) + change(1))}};
  }
};

struct GapsAcross : GapRun<1, 0> {
  static constexpr const char* name = "GapsAcross";
};

struct GapsDown : GapRun<0, 1> {
  static constexpr const char* name = "GapsDown";
};

/// At red and blue, the means on four sides, each weighted by one over its roughness squared.
struct GreenGap {
  static constexpr const char* name = "GreenGap";
  static constexpr Footprint footprint{
      .inputs = 4, .radius_x = 2, .radius_y = 2, .border = Border::mirror, .period = 2, .depths = Depths::words};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps across, Taps rough_across, Taps down, Taps rough_down) {
    if constexpr (Site::x != Site::y) {
      return within<0, 0xffff>(constant<no_gap>());
    } else {
      const Real left = penalty(rough_across(-2, -1) + rough_across(-2, 0) + rough_across(-2, 1));
      const Real right = penalty(rough_across(2, -1) + rough_across(2, 0) + rough_across(2, 1));
      const Real above = penalty(rough_down(-1, -2) + rough_down(0, -2) + rough_down(1, -2));
      const Real below = penalty(rough_down(-1, 2) + rough_down(0, 2) + rough_down(1, 2));
      // Weighing each side by the other three's penalties leaves one division. The products stay below 10^37.
      const Real sum = above * below * (right * real(across(-2, 0)) + left * real(across(2, 0))) +
                       left * right * (below * real(down(0, -2)) + above * real(down(0, 2)));
      return rounded<0, 0xffff>(sum / (above * below * (left + right) + left * right * (above + below)));
    }
  }

 private:
  template <class Value>
  static Real penalty(Value roughness) {
    const Real never_zero = real(roughness + constant<1>());
    return never_zero * never_zero;
  }
};

/// Red, green and blue from the samples and the gaps at red and blue. Gaps elsewhere are means of those.
struct Directional {
  static constexpr const char* name = "Directional";
  static constexpr Footprint footprint{.inputs = 2,
                                       .outputs = 3,
                                       .radius_x = 2,
                                       .radius_y = 2,
                                       .border = Border::mirror,
                                       .period = 2,
                                       .depths = Depths::from_words};

  struct Params {
    int gap_bits;  ///< A count is 2^(gap_bits - 1) in a gap.
    int peak;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps gap, Taps sample) {
    const auto plus = [&](auto sixteenths) {
      const auto half = uniform<0, 1 << 15>(4 << params.gap_bits);
      return saturate<Site>(sample() + shift_down_by(sixteenths + half, params.gap_bits + 3), params.peak);
    };
    const auto corners = [&](int dx, int dy) { return gap(-dx, -dy) + gap(dx, -dy) + gap(-dx, dy) + gap(dx, dy); };
    const auto zero = constant<16 * no_gap>();
    return by_site<Site>(saturate<Site>(sample(), params.peak), plus(mul<16>(gap()) - zero),
                         plus(mul<16>(gap()) - mul<4>(corners(1, 1))),
                         plus(zero - mul<6>(gap(-1, 0) + gap(1, 0)) - corners(1, 2)),
                         plus(zero - mul<6>(gap(0, -1) + gap(0, 1)) - corners(2, 1)));
  }
};
