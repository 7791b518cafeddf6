/// Red, green and blue at a site of an RGGB mosaic, from its own sample and a method's four estimates: green at red
/// or blue, the colour found on the diagonals, and the colours found beside and above a green.
template <class Site, class Value>
Planes<Value, 3> by_site(Value own, Value green, Value diagonal, Value beside, Value above) {
  if constexpr (Site::y == 0) {
    return Site::x == 0 ? Planes<Value, 3>{{own, green, diagonal}} : Planes<Value, 3>{{beside, own, above}};
  } else {
    return Site::x == 0 ? Planes<Value, 3>{{above, own, beside}} : Planes<Value, 3>{{diagonal, green, own}};
  }
}

struct Bilinear {
  static constexpr const char* name = "Bilinear";
  static constexpr Footprint footprint{
      .outputs = 3, .radius_x = 1, .radius_y = 1, .border = Border::mirror, .period = 2};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps in) {
    const auto across = in(-1, 0) + in(1, 0);
    const auto down = in(0, -1) + in(0, 1);
    const auto corners = (in(-1, -1) + in(-1, 1)) + (in(1, -1) + in(1, 1));
    return by_site<Site>(in(), shift_round<2>(across + down), shift_round<2>(corners), shift_round<1>(across),
                         shift_round<1>(down));
  }
};

/// Malvar, He and Cutler's gradient-corrected filters, in sixteenths.
struct Malvar {
  static constexpr const char* name = "Malvar";
  static constexpr Footprint footprint{
      .outputs = 3, .radius_x = 2, .radius_y = 2, .border = Border::mirror, .period = 2};

  struct Params {
    int peak;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in) {
    const auto own = in();
    const auto across = in(-1, 0) + in(1, 0);
    const auto down = in(0, -1) + in(0, 1);
    const auto far_across = in(-2, 0) + in(2, 0);
    const auto far_down = in(0, -2) + in(0, 2);
    const auto far = far_across + far_down;
    const auto corners = (in(-1, -1) + in(-1, 1)) + (in(1, -1) + in(1, 1));

    const auto green = mul<4>(own) + mul<2>(across + down) - far;
    const auto diagonal = mul<12>(own) + mul<4>(corners) - mul<3>(far);
    const auto beside = mul<10>(own) + mul<8>(across) + far_down - mul<2>(corners + far_across);
    const auto above = mul<10>(own) + mul<8>(down) + far_across - mul<2>(corners + far_down);
    return by_site<Site>(
        own, saturate<Site>(shift_round<3>(green), params.peak), saturate<Site>(shift_round<4>(diagonal), params.peak),
        saturate<Site>(shift_round<4>(beside), params.peak), saturate<Site>(shift_round<4>(above), params.peak));
  }
};

/// What an RGGB sensor keeps of a picture.
struct Mosaic {
  static constexpr const char* name = "Mosaic";
  static constexpr Footprint footprint{.inputs = 3, .period = 2};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps red, Taps green, Taps blue) {
    return Site::x != Site::y ? green() : Site::x == 0 ? red() : blue();
  }
};
