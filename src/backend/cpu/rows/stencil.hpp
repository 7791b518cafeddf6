// Runs an operator along a row. Its even and its odd columns are evaluated apart, so that each has one Site, and so
// that bytes become 16-bit lanes by a mask or a shift. Words that have one Site everywhere are taken as they lie.

template <class T>
constexpr int top_of = sizeof(T) == 1 ? 0xff : 0xffff;

/// Samples `phase`, `phase + Step`, `phase + 2 * Step` and so on.
template <int Step>
Words every(const Word* from, int phase) {
  if constexpr (Step == 1) {
    return hn::LoadU(as_words, from);
  } else {
    constexpr int half = Step / 2;
    const Words left = every<half>(from, phase % half);
    const Words right = every<half>(from + half * lanes_of<Word>, phase % half);
    return phase < half ? hn::ConcatEven(as_words, right, left) : hn::ConcatOdd(as_words, right, left);
  }
}

template <int Step>
Words every(const Byte* from, int phase) {
  if constexpr (Step == 1) {
    return hn::PromoteTo(as_words, hn::LoadU(hn::Rebind<Byte, hn::ScalableTag<Word>>(), from));
  } else {
    const Words pairs = every<Step / 2>(samples<Word>(from), phase / 2);
    return phase % 2 == 0 ? hn::And(pairs, hn::Set(as_words, 0xff)) : hn::ShiftRight<8>(pairs);
  }
}

inline void store_columns(Narrow even, Narrow odd, Byte* to) {
  hn::StoreU(hn::Or(even.words, hn::ShiftLeft<8>(odd.words)), as_words, samples<Word>(to));
}

inline void store_columns(Narrow even, Narrow odd, Word* to) {
  hn::StoreInterleaved2(even.words, odd.words, as_words, to);
}

inline void store_columns(Narrow all, Byte* to) { store_as_bytes(all.words, to); }
inline void store_columns(Narrow all, Word* to) { hn::StoreU(all.words, as_words, to); }

template <class Op, class T>
constexpr bool takes_all_columns = sizeof(T) == 2 && !Op::footprint.sees_column_parity();

template <class Op>
constexpr int rows_of = 2 * Op::footprint.radius_y + (Op::footprint.down == Rate::half ? 2 : 1);

/// One input, as the output columns of one parity see it.
template <class Op, class T, int Parity>
struct Taps {
  /// The input columns from one lane to the next.
  static constexpr int step = takes_all_columns<Op, T> || Op::footprint.across == Rate::twice ? 1
                              : Op::footprint.across == Rate::same                            ? 2
                                                                                              : 4;

  InRows rows;
  std::ptrdiff_t x;

  Px<0, top_of<T>> operator()(int dx = 0, int dy = 0) const {
    const int column = Parity * step / 2 + dx;
    const int phase = column & (step - 1);
    const T* row = samples<T>(rows[Op::footprint.radius_y + dy]);
    return {{every<step>(row + (takes_all_columns<Op, T> ? x : x * step >> 1) + (column - phase), phase)}};
  }
};

template <class Op, class From, class To, int FirstX, int Y, int Parity, int... Input>
auto evaluate(const typename Op::Params& params, InRows rows, std::ptrdiff_t x,
              std::integer_sequence<int, Input...> /*inputs*/) {
  using Site = SiteOf<Op::footprint.sees_column_parity() ? FirstX ^ Parity : 0, Y, top_of<To>>;
  return Op::template at<Site>(params, Taps<Op, From, Parity>{rows + Input * rows_of<Op>, x}...);
}

template <class To, int Output, int Outputs, class... Results>
void store_outputs(OutRows rows, std::ptrdiff_t x, const Results&... results) {
  store_columns(within<0, top_of<To>>(output<Output>(results)).lanes..., samples<To>(rows[Output]) + x);
  if constexpr (Output + 1 < Outputs) store_outputs<To, Output + 1, Outputs>(rows, x, results...);
}

template <class Op, class From, class To, int FirstX, int Y>
HWY_FLATTEN void stencil_row(const void* param_bytes, InRows in, OutRows out, int width) {
  static_assert(Op::footprint.inputs * rows_of<Op> <= most_stencil_rows && Op::footprint.outputs <= most_channels);
  typename Op::Params params;
  std::memcpy(&params, param_bytes, sizeof params);
  const auto from = held<Op::footprint.inputs * rows_of<Op>>(in);
  const auto to = held<Op::footprint.outputs>(out);
  constexpr int pixels = (takes_all_columns<Op, From> ? 1 : 2) * lanes_of<Word>;
  const auto block = [&](std::ptrdiff_t x) HWY_ATTR {
    constexpr std::make_integer_sequence<int, Op::footprint.inputs> inputs;
    const auto first = evaluate<Op, From, To, FirstX, Y, 0>(params, from.data(), x, inputs);
    if constexpr (takes_all_columns<Op, From>) {
      store_outputs<To, 0, Op::footprint.outputs>(to.data(), x, first);
    } else {
      const auto odd = evaluate<Op, From, To, FirstX, Y, 1>(params, from.data(), x, inputs);
      store_outputs<To, 0, Op::footprint.outputs>(to.data(), x, first, odd);
    }
  };
  if constexpr (fetches_as_it_goes(Op::footprint)) {
    for_blocks_fetching<pixels>(width, ends_exactly(Op::footprint, width), block);
  } else {
    for_blocks<pixels>(width, ends_exactly(Op::footprint, width), block);
  }
}

/// Parities that an operator cannot see share one function.
template <class Op, class From, class To>
StencilRow stencil_at(int x, int y) {
  if constexpr (allows(Op::footprint.depths, sizeof(From) == 2, sizeof(To) == 2)) {
    constexpr int odd_x = Op::footprint.period - 1;
    constexpr int odd_y = Op::footprint.down == Rate::twice ? 1 : odd_x;
    if (y == 0) return x == 0 ? stencil_row<Op, From, To, 0, 0> : stencil_row<Op, From, To, odd_x, 0>;
    return x == 0 ? stencil_row<Op, From, To, 0, odd_y> : stencil_row<Op, From, To, odd_x, odd_y>;
  } else {
    return nullptr;
  }
}

template <class Op, class From>
StencilRow stencil_from(const StencilVariant& variant) {
  return (variant.to == Depth::byte ? stencil_at<Op, From, Byte> : stencil_at<Op, From, Word>)(variant.x, variant.y);
}

template <class... Op>
StencilRow stencil_among(OperatorList<Op...> /*operators*/, const StencilVariant& variant) {
  StencilRow found = nullptr;
  ((found = variant.name != static_cast<const char*>(Op::name) ? found
            : variant.from == Depth::byte                      ? stencil_from<Op, Byte>(variant)
                                                               : stencil_from<Op, Word>(variant)),
   ...);
  return found;
}

inline StencilRow find_stencil(const StencilVariant& variant) {
  const StencilRow found = stencil_among(Stencils(), variant);
  if (found == nullptr) throw std::logic_error("no stencil " + std::string(variant.name) + " for these depths");
  return found;
}
