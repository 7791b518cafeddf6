// The extreme of a few rows. A fold across passes the same row at several offsets.

template <class T, graph::Extreme Extreme, int Count>
HWY_FLATTEN void fold_row(InRows in, Byte* out, int width) {
  const auto rows = held<Count>(in);
  for_blocks<lanes_of<T>>(width, ends_exactly(width), [&](std::ptrdiff_t x) HWY_ATTR {
    const hn::ScalableTag<T> tag;
    auto result = hn::LoadU(tag, samples<T>(rows[0]) + x);
    HWY_UNROLL(8)
    for (int i = 1; i < Count; ++i) {
      const auto next = hn::LoadU(tag, samples<T>(rows[i]) + x);
      result = Extreme == graph::Extreme::minimum ? hn::Min(result, next) : hn::Max(result, next);
    }
    hn::StoreU(result, tag, samples<T>(out) + x);
  });
}

template <class T, int... Index>
FoldRow fold_of(graph::Extreme extreme, int taps, std::integer_sequence<int, Index...> /*counts*/) {
  constexpr std::array minima{fold_row<T, graph::Extreme::minimum, Index + 1>...};
  constexpr std::array maxima{fold_row<T, graph::Extreme::maximum, Index + 1>...};
  return (extreme == graph::Extreme::minimum ? minima : maxima).at(taps - 1);
}

inline FoldRow find_fold(Depth depth, graph::Extreme extreme, int taps) {
  constexpr std::make_integer_sequence<int, most_fold_taps> counts;
  return depth == Depth::byte ? fold_of<Byte>(extreme, taps, counts) : fold_of<Word>(extreme, taps, counts);
}
