// Operators that compare a pixel's neighbours. The compiler shares the sorting of a column among the outputs that read
// it, and drops the comparisons whose results go unused.

template <class Value>
void put_in_order(Value& a, Value& b) {
  const Value low = smaller(a, b);
  b = larger(a, b);
  a = low;
}

template <class Value>
Planes<Value, 3> sorted(Value a, Value b, Value c) {
  put_in_order(a, b);
  put_in_order(b, c);
  put_in_order(a, b);
  return {{a, b, c}};
}

template <class Value>
Planes<Value, 5> sorted(Value a, Value b, Value c, Value d, Value e) {
  put_in_order(a, b);
  put_in_order(d, e);
  put_in_order(c, e);
  put_in_order(c, d);
  put_in_order(b, e);
  put_in_order(a, d);
  put_in_order(a, c);
  put_in_order(b, d);
  put_in_order(b, c);
  return {{a, b, c, d, e}};
}

/// Once a square's columns and then its rows are sorted, its median is that of the rising diagonal.
struct Median3 {
  static constexpr const char* name = "Median3";
  static constexpr Footprint footprint{.radius_x = 1, .radius_y = 1, .border = Border::repeat};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps in) {
    const auto left = sorted(in(-1, -1), in(-1, 0), in(-1, 1));
    const auto own = sorted(in(0, -1), in(0, 0), in(0, 1));
    const auto right = sorted(in(1, -1), in(1, 0), in(1, 1));
    const auto low = larger(larger(left.plane[0], own.plane[0]), right.plane[0]);
    const auto high = smaller(smaller(left.plane[2], own.plane[2]), right.plane[2]);
    return sorted(low, sorted(left.plane[1], own.plane[1], right.plane[1]).plane[1], high).plane[1];
  }
};

/// In a larger square it is the median of three: the diagonal's own, the most just above it and the least just below.
struct Median5 {
  static constexpr const char* name = "Median5";
  static constexpr Footprint footprint{.radius_x = 2, .radius_y = 2, .border = Border::repeat};

  struct Params {};

  template <class Site, class Taps>
  static auto at(const Params& /*params*/, Taps in) {
    using Five = Planes<decltype(in()), 5>;
    const Five columns[] = {column(in, -2), column(in, -1), column(in, 0), column(in, 1), column(in, 2)};
    const Five rows[] = {row(columns, 0), row(columns, 1), row(columns, 2), row(columns, 3), row(columns, 4)};
    const auto above = larger(larger(rows[0].plane[3], rows[1].plane[2]), larger(rows[2].plane[1], rows[3].plane[0]));
    const auto below =
        smaller(smaller(rows[1].plane[4], rows[2].plane[3]), smaller(rows[3].plane[2], rows[4].plane[1]));
    const Five on = sorted(rows[0].plane[4], rows[1].plane[3], rows[2].plane[2], rows[3].plane[1], rows[4].plane[0]);
    return sorted(above, on.plane[2], below).plane[1];
  }

 private:
  template <class Taps>
  static auto column(Taps in, int dx) {
    return sorted(in(dx, -2), in(dx, -1), in(dx, 0), in(dx, 1), in(dx, 2));
  }

  template <class Five>
  static Five row(const Five* columns, int i) {
    return sorted(columns[0].plane[i], columns[1].plane[i], columns[2].plane[i], columns[3].plane[i],
                  columns[4].plane[i]);
  }
};

/// Brings a pixel that lies further than `level` outside the range of its eight neighbours back into it. A mirrored
/// border would make a pixel its own neighbour, so the border is zero, and the minimum comes from the plane's negative.
template <int Spacing>
struct Defects {
  static constexpr auto name = numbered("Defects", Spacing);
  static constexpr Footprint footprint{.inputs = 2, .radius_x = Spacing, .radius_y = Spacing, .border = Border::zero};

  struct Params {
    int level;
    int peak;
  };

  template <class Site, class Taps>
  static auto at(const Params& params, Taps in, Taps negative) {
    const auto highest = brightest_neighbour(in);
    const auto lowest = difference(uniform<0, Site::top>(params.peak), brightest_neighbour(negative));
    // With no neighbour at all the two have changed places, and let everything through.
    const auto mended = smaller(larger(in(), smaller(lowest, highest)), larger(lowest, highest));
    return choose(exceeds(distance(in(), mended), uniform<0, Site::top>(params.level)), mended, in());
  }

 private:
  template <class Taps>
  static auto brightest_neighbour(Taps in) {
    constexpr int s = Spacing;
    const auto left = larger(larger(in(-s, -s), in(-s, s)), in(-s, 0));
    const auto right = larger(larger(in(s, -s), in(s, s)), in(s, 0));
    return larger(larger(left, right), larger(in(0, -s), in(0, s)));
  }
};
