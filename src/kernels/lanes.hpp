// Pixels whose range is part of their type, so that arithmetic takes 16-bit lanes wherever they are enough.
//
// Each executor first defines three types that hold the same number of lanes:
//   Narrow  16 bits a lane. `+`, `-` and `* int` wrap, and may borrow across lanes as long as no lane ends up
//           negative. `lower`, `higher`, `shifted<N>`, `&` and `^` take each lane as unsigned.
//   Wide    signed 32 bits a lane, with the same arithmetic, `>> int`, `absolute` and `entries(table, Wide)`.
//   Real    a float a lane, with `+`, `-`, `*`, `/` and `root`, each rounded as IEEE 754 says.
// Each has `T::all(value)`. `widened` takes Narrow as unsigned and `narrowed` keeps the low 16 bits; `bits_of` and
// `from_bits` go between Real and Wide.

using Bound = long long;

constexpr Bound least(Bound a, Bound b) { return a < b ? a : b; }
constexpr Bound most(Bound a, Bound b) { return a < b ? b : a; }

template <bool IsNarrow>
struct LanesChoice {
  using Type = Wide;
};
template <>
struct LanesChoice<true> {
  using Type = Narrow;
};

template <Bound Low, Bound High>
struct Px {
  static_assert(Low <= High && Low >= -0x80000000LL && High <= 0x7fffffffLL);
  static constexpr Bound low = Low;
  static constexpr Bound high = High;
  static constexpr bool narrow = High - Low <= 0xffff;
  /// What brings narrow lanes into 0 to 65535, which operations that are not linear need.
  static constexpr int bias = !narrow || (Low >= 0 && High <= 0xffff) ? 0 : static_cast<int>(-Low);
  using Lanes = typename LanesChoice<narrow>::Type;

  Lanes lanes;
};

/// The same pixels under another range, which the caller knows to hold.
template <Bound Low, Bound High, Bound L, Bound H>
Px<Low, High> within(Px<L, H> value) {
  using From = Px<L, H>;
  using To = Px<Low, High>;
  if constexpr (From::narrow == To::narrow) {
    return {value.lanes};
  } else if constexpr (From::narrow) {
    return {widened(value.lanes + Narrow::all(From::bias)) - Wide::all(From::bias)};
  } else {
    return {narrowed(value.lanes + Wide::all(To::bias)) - Narrow::all(To::bias)};
  }
}

/// A parameter in every lane.
template <Bound Low, Bound High>
Px<Low, High> uniform(int value) {
  return {Px<Low, High>::Lanes::all(value)};
}

template <int Value>
Px<Value, Value> constant() {
  return uniform<Value, Value>(Value);
}

template <Bound L1, Bound H1, Bound L2, Bound H2>
Px<L1 + L2, H1 + H2> operator+(Px<L1, H1> a, Px<L2, H2> b) {
  return {within<L1 + L2, H1 + H2>(a).lanes + within<L1 + L2, H1 + H2>(b).lanes};
}

template <Bound L1, Bound H1, Bound L2, Bound H2>
Px<L1 - H2, H1 - L2> operator-(Px<L1, H1> a, Px<L2, H2> b) {
  return {within<L1 - H2, H1 - L2>(a).lanes - within<L1 - H2, H1 - L2>(b).lanes};
}

template <Bound L, Bound H>
Px<-H, -L> operator-(Px<L, H> value) {
  return constant<0>() - value;
}

/// `a - b` where a is known not to be below b, which keeps words in narrow lanes.
template <Bound High>
Px<0, High> difference(Px<0, High> a, Px<0, High> b) {
  return {a.lanes - b.lanes};
}

template <int Factor, Bound L, Bound H>
Px<Factor * L, Factor * H> mul(Px<L, H> value) {
  static_assert(Factor > 0);
  return {within<Factor * L, Factor * H>(value).lanes * Factor};
}

/// `offset + weights[0] * values[0] + ...`, where whoever made the weights knows that the sum stays in range.
template <Bound Low, Bound High, class... Values>
Px<Low, High> weighted_sum(int offset, const int* weights, Values... values) {
  auto sum = Px<Low, High>::Lanes::all(offset);
  ((sum = sum + within<Low, High>(values).lanes * *weights++), ...);
  return {sum};
}

/// An executor that has a quicker way for narrow lanes up to Most overloads this.
template <bool Higher, Bound Most, class Lanes>
Lanes winner(Lanes a, Lanes b) {
  return Higher ? higher(a, b) : lower(a, b);
}

template <bool Higher, Bound L1, Bound H1, Bound L2, Bound H2>
auto extreme(Px<L1, H1> a, Px<L2, H2> b) {
  using Both = Px<least(L1, L2), most(H1, H2)>;
  const auto bias = Both::Lanes::all(Both::bias);
  const auto p = within<Both::low, Both::high>(a).lanes + bias;
  const auto q = within<Both::low, Both::high>(b).lanes + bias;
  const Both result{winner<Higher, Both::high + Both::bias>(p, q) - bias};
  return within<(Higher ? most(L1, L2) : least(L1, L2)), (Higher ? most(H1, H2) : least(H1, H2))>(result);
}

template <Bound L1, Bound H1, Bound L2, Bound H2>
auto smaller(Px<L1, H1> a, Px<L2, H2> b) {
  return extreme<false>(a, b);
}

template <Bound L1, Bound H1, Bound L2, Bound H2>
auto larger(Px<L1, H1> a, Px<L2, H2> b) {
  return extreme<true>(a, b);
}

template <int Low, int High, Bound L, Bound H>
Px<Low, High> clamp(Px<L, H> value) {
  if constexpr (L < Low) {
    return clamp<Low, High>(larger(value, constant<Low>()));
  } else if constexpr (H > High) {
    return clamp<Low, High>(smaller(value, constant<High>()));
  } else {
    return within<Low, High>(value);
  }
}

template <Bound L, Bound H>
auto magnitude(Px<L, H> value) {
  // For sm_90, CUDA 13.0 folds the larger of a 32-bit number and its negative into a maximum of three, and loses the
  // sign.
  if constexpr (Px<L, H>::narrow) {
    return within<0, most(-L, H)>(larger(value, -value));
  } else {
    return within<0, most(-L, H)>(Px<least(L, -H), most(-L, H)>{absolute(value.lanes)});
  }
}

template <Bound High>
Px<0, High> distance(Px<0, High> a, Px<0, High> b) {
  return difference(larger(a, b), smaller(a, b));
}

using Truth = Px<0, 1>;

template <Bound L1, Bound H1, Bound L2, Bound H2>
Truth exceeds(Px<L1, H1> a, Px<L2, H2> b) {
  constexpr Bound low = least(L1, L2);
  constexpr Bound high = most(H1, H2);
  return clamp<0, 1>(Px<0, high - low>{within<low, high>(larger(a, b)).lanes - within<low, high>(b).lanes});
}

template <Bound H1, Bound H2>
Px<0, most(H1, H2)> choose(Truth condition, Px<0, H1> if_so, Px<0, H2> if_not) {
  return {if_not.lanes ^ ((if_so.lanes ^ if_not.lanes) & condition.lanes * 0xffff)};
}

/// Negative values in two's complement.
template <Bound L, Bound H>
Px<0, 0xffff> low_word(Px<L, H> value) {
  if constexpr (L >= -0x8000 && H < 0x8000) {
    return {(value.lanes + Narrow::all(0x8000)) ^ Narrow::all(0x8000)};
  } else {
    return {narrowed(within<-0x80000000LL, 0x7fffffff>(value).lanes)};
  }
}

// Between 2^23 and 2^24 a float's last bit is worth one, so an addition converts. That is quicker than a GPU's own way.
constexpr float whole_floats = 0x1.8p23F;
constexpr int whole_float_bits = 0x4b400000;
using Convertible = Px<-0x400000, 0x3fffff>;

template <Bound L, Bound H>
Real real(Px<L, H> value) {
  static_assert(L >= Convertible::low && H <= Convertible::high);
  const Wide lanes = within<Convertible::low, Convertible::high>(value).lanes;
  return from_bits(lanes + Wide::all(whole_float_bits)) - Real::all(whole_floats);
}

/// The nearest whole number, the even one on a tie, which the caller knows to be in range.
template <Bound Low, Bound High>
Px<Low, High> rounded(Real value) {
  static_assert(Low >= Convertible::low && High <= Convertible::high);
  return within<Low, High>(Convertible{bits_of(value + Real::all(whole_floats)) - Wide::all(whole_float_bits)});
}

/// Clamps to the output plane. Words may use fewer than their 16 bits, up to `peak`; bytes always use all 8.
template <class Site, Bound L, Bound H>
Px<0, Site::top> saturate(Px<L, H> value, int peak) {
  if constexpr (Site::top == 255) {
    return clamp<0, 255>(value);
  } else {
    return clamp<0, Site::top>(smaller(value, uniform<0, Site::top>(peak)));
  }
}

/// Divides by 2^Bits, rounding down.
template <int Bits, Bound L, Bound H>
auto shift_down(Px<L, H> value) {
  // The bias must be a whole number of steps, which can push a range that only just fits into wide lanes.
  using Stepped = Px<(L >> Bits) * (1 << Bits), H>;
  using Result = Px<(L >> Bits), (H >> Bits)>;
  const auto lanes = within<Stepped::low, H>(value).lanes;
  if constexpr (Stepped::narrow) {
    return Result{shifted<Bits>(lanes + Narrow::all(Stepped::bias)) - Narrow::all(Stepped::bias >> Bits)};
  } else {
    return within<Result::low, Result::high>(Stepped{shifted<Bits>(lanes)});
  }
}

template <int Index, Bound H>
Truth bit(Px<0, H> value) {
  return {shifted<Index>(value.lanes) & Narrow::all(1)};
}

/// Divides by 2^Bits, rounding halves up.
template <int Bits, Bound L, Bound H>
auto shift_round(Px<L, H> value) {
  return shift_down<Bits>(value + constant<(1 << (Bits - 1))>());
}

/// Divides by 2^Bits. Halves go down and up in turn: they are so common in a mean of few pixels that always rounding
/// them up would tint the picture.
template <int Bits, class Site, Bound L, Bound H>
auto shift_evenly(Px<L, H> value) {
  return shift_down<Bits>(value + constant<(1 << (Bits - 1)) - 1 + Site::x>());
}

/// Divides wide lanes by a power of two that is a parameter, rounding down.
template <Bound L, Bound H>
Px<L, H> shift_down_by(Px<L, H> value, int bits) {
  static_assert(L <= 0 && H >= 0);
  return {value.lanes >> bits};
}

/// `table[index]`, for a table whose entries lie between 0 and Top.
template <int Top, Bound L, Bound H>
Px<0, Top> lookup(const int* table, Px<L, H> index) {
  static_assert(L >= 0 && H <= 0xffff);
  return {narrowed(entries(table, widened(index.lanes)))};
}
