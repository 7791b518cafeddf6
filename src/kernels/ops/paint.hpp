/// One channel of a colour: in full where a mark is above `solid`, and half and half where it is any lower.
struct Paint {
  static constexpr const char* name = "Paint";
  static constexpr Footprint footprint{.inputs = 2, .depths = Depths::bytes};

  struct Params {
    int colour;
    int solid;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps picture, Taps marks) {
    const auto colour = uniform<0, 255>(params.colour);
    const auto tinted = choose(exceeds(marks(), constant<0>()), shift_round<1>(picture() + colour), picture());
    return choose(exceeds(marks(), uniform<0, 255>(params.solid)), colour, tinted);
  }
};
