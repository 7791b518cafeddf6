// The two passes of a gather, as kernels/resampling.hpp defines them. Each 32-bit lane makes one output.

using Quick = kernels::QuickResampling;
using Fine = kernels::FineResampling;
using Unsigned = Vector<std::uint32_t>;

inline constexpr int outputs_at_once = lanes_of<std::int32_t>;

/// Quick results across are kept this much lower, so that 16 signed bits hold an overshoot to either side.
inline constexpr int quick_bias = 1 << 14;

/// Adds up products of 16-bit values that come two to a lane.
class QuickSum {
 public:
  explicit QuickSum(int start) : sum_(hn::Set(as_ints, start)), spare_(hn::Zero(as_ints)) {}

  void add(Unsigned pairs, Unsigned weights) {
    const hn::ScalableTag<std::int16_t> tag;
    sum_ = hn::ReorderWidenMulAccumulate(as_ints, hn::BitCast(tag, pairs), hn::BitCast(tag, weights), sum_, spare_);
  }

  template <int Shift>
  [[nodiscard]] Ints result() const {
    return hn::ShiftRight<Shift>(hn::RearrangeToOddPlusEven(sum_, spare_));
  }

 private:
  Ints sum_;
  Ints spare_;
};

/// Adds up products of signed 32-bit values in 64 bits.
class FineSum {
 public:
  explicit FineSum(std::uint64_t start) : even_(hn::Set(as_longs, start)), odd_(even_) {}

  void add(Unsigned values, Unsigned weights) {
    even_ = hn::Add(even_, even_products(values, weights));
    odd_ = hn::Add(odd_, even_products(odd_lanes(values), odd_lanes(weights)));
  }

  /// For a weight that is the same in all lanes.
  void add_alike(Unsigned values, Unsigned weight) {
    even_ = hn::Add(even_, even_products(values, weight));
    odd_ = hn::Add(odd_, even_products(odd_lanes(values), weight));
  }

  template <int Shift>
  [[nodiscard]] Ints result() const {
    return hn::OddEven(hn::BitCast(as_ints, hn::ShiftLeft<32 - Shift>(odd_)),
                       hn::BitCast(as_ints, hn::ShiftRight<Shift>(even_)));
  }

 private:
  static Vector<std::uint64_t> even_products(Unsigned a, Unsigned b) {
    return hn::BitCast(as_longs, hn::MulEven(hn::BitCast(as_ints, a), hn::BitCast(as_ints, b)));
  }

  static Unsigned odd_lanes(Unsigned values) {
    return hn::BitCast(as_unsigned, hn::ShiftRight<32>(hn::BitCast(as_longs, values)));
  }

  Vector<std::uint64_t> even_;
  Vector<std::uint64_t> odd_;
};

template <class T>
void store_as(Ints values, T* to) {
  const hn::Rebind<T, hn::ScalableTag<std::int32_t>> tag;
  hn::StoreU(hn::DemoteTo(tag, values), tag, to);
}

/// Fills each 16-byte block of a vector from the start of the first of its outputs.
template <class Tag>
hn::Vec<Tag> load_blocks(Tag tag, const Byte* row, const std::int32_t* starts) {
  constexpr std::size_t blocks = hn::MaxLanes(Tag()) / ColumnTaps::block_bytes;
  if constexpr (blocks == 1) {
    return hn::LoadU(tag, row + *starts);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks(half, row, starts + blocks / 2 * ColumnTaps::block_outputs),
                       load_blocks(half, row, starts));
  }
}

/// For each output, the two samples at its start as the two words of a lane.
template <bool Dense>
Unsigned load_pairs(const Byte* row, const std::int32_t* starts, const Byte* shuffles) {
  Vector<Byte> bytes;
  if constexpr (Dense) {
    bytes = load_blocks(as_bytes, row, starts);
  } else {
    bytes = hn::BitCast(as_bytes, hn::GatherOffset(as_ints, samples<std::int32_t>(row), hn::LoadU(as_ints, starts)));
  }
  return hn::BitCast(as_unsigned, hn::TableLookupBytesOr0(bytes, hn::LoadU(as_bytes, shuffles)));
}

template <class T, Weighing How, bool Dense>
void weigh_each(const ColumnTaps& taps, const Byte* in, Byte* out, int first, int end) {
  const std::int32_t* starts = taps.starts.data();
  const Byte* shuffles = taps.shuffles.data();
  const std::uint32_t* weights = taps.weights.data();
  const std::size_t run = taps.width;
  const std::size_t pairs = taps.pairs;
  for (std::ptrdiff_t x = first; x < end; x += outputs_at_once) {
    const auto pair = [&](std::size_t i)
                          HWY_ATTR { return load_pairs<Dense>(in + 2 * i * sizeof(T), starts + x, shuffles + 4 * x); };
    const auto weight = [&](std::size_t i) HWY_ATTR { return hn::LoadU(as_unsigned, weights + i * run + x); };
    if constexpr (How == Weighing::quick) {
      QuickSum sum(-(quick_bias << Quick::row_shift));
      sum.add(pair(0), weight(0));
      for (std::size_t i = 1; i < pairs; ++i) sum.add(pair(i), weight(i));
      store_as(sum.result<Quick::row_shift>(), samples<std::int16_t>(out) + x);
    } else {
      FineSum sum(0);
      for (std::size_t i = 0; i < pairs; ++i) {
        const Unsigned both = pair(i);
        sum.add(hn::And(both, hn::Set(as_unsigned, 0xffff)), weight(2 * i));
        sum.add(hn::ShiftRight<16>(both), weight(2 * i + 1));
      }
      hn::StoreU(sum.result<Fine::row_shift>(), as_ints, samples<std::int32_t>(out) + x);
    }
  }
}

/// The steady outputs. Each tap of theirs is a plain load, with one weight for all lanes.
template <class T, Weighing How>
void convolve(const ColumnTaps& taps, const Byte* in, Byte* out) {
  const int first = taps.steady_first;
  const T* from = samples<T>(in + taps.starts[first]);
  const std::size_t pairs = taps.pairs;
  const auto weight = [weights = &taps.weights[first], run = taps.width](std::size_t i)
                          HWY_ATTR { return hn::Set(as_unsigned, weights[i * run]); };
  const auto loaded = [](auto tag, const T* at) HWY_ATTR {
    return hn::BitCast(as_unsigned, hn::PromoteTo(tag, hn::LoadU(hn::Rebind<T, decltype(tag)>(), at)));
  };
  if constexpr (How == Weighing::quick) {
    for_blocks<lanes_of<Word>>(taps.steady_end - first, false, [&](std::ptrdiff_t x) HWY_ATTR {
      QuickSum even(-(quick_bias << Quick::row_shift));
      QuickSum odd = even;
      for (std::size_t i = 0; i < pairs; ++i) {
        even.add(loaded(as_words, from + x + 2 * i), weight(i));
        odd.add(loaded(as_words, from + x + 2 * i + 1), weight(i));
      }
      hn::StoreU(narrowed({even.result<Quick::row_shift>(), odd.result<Quick::row_shift>()}).words, as_words,
                 samples<Word>(out) + first + x);
    });
  } else {
    for_blocks<outputs_at_once>(taps.steady_end - first, false, [&](std::ptrdiff_t x) HWY_ATTR {
      FineSum sum(0);
      for (std::size_t i = 0; i < 2 * pairs; ++i) sum.add_alike(loaded(as_unsigned, from + x + i), weight(i));
      hn::StoreU(sum.result<Fine::row_shift>(), as_ints, samples<std::int32_t>(out) + first + x);
    });
  }
}

template <class T, Weighing How, bool Dense>
HWY_FLATTEN void across_row(const ColumnTaps& taps, const Byte* in, Byte* out, int width) {
  if (taps.steady_end > 0) {
    weigh_each<T, How, Dense>(taps, in, out, 0, taps.steady_first);
    convolve<T, How>(taps, in, out);
  }
  weigh_each<T, How, Dense>(taps, in, out, taps.steady_end, width);
}

HWY_FLATTEN inline void pick_row(std::span<const Pick> pieces, const Byte* in, Byte* out) {
  HWY_UNROLL(4)
  for (const Pick& piece : pieces) {
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(as_block, in + piece.from), hn::LoadU(as_block, piece.order.data())),
               as_block, out + piece.to);
  }
}

/// What a pass down reads: the results of a pass across, or else the samples, which have no bits of fraction.
template <class Scheme, class Source, bool OfSamples>
struct DownInput {
  static constexpr int shift = OfSamples ? Scheme::weight_bits : Scheme::final_shift;
  static constexpr typename Scheme::Sum rounding = typename Scheme::Sum{1} << (shift - 1);

  template <class Tag>
  static hn::Vec<Tag> load(Tag tag, const Byte* row, std::ptrdiff_t x) {
    const auto values = hn::LoadU(hn::Rebind<Source, Tag>(), samples<Source>(row) + x);
    if constexpr (OfSamples) {
      return hn::PromoteTo(tag, values);
    } else {
      return values;
    }
  }
};

template <bool OfSamples>
HWY_FLATTEN void quick_down_row(const Ring& in, int first, const int* weights, int count, Byte* out, int width) {
  using Input = DownInput<Quick, std::conditional_t<OfSamples, Byte, Word>, OfSamples>;
  struct RowPair {
    const Byte* upper;
    const Byte* lower;
    std::uint32_t weights;
  };
  RowPair pairs[kernels::most_quick_taps / 2];
  int pair_count = 0;
  for (int i = 0; i < count; i += 2) {
    const int next = std::min(i + 1, count - 1);
    pairs[pair_count++] = {in.row(first + i), in.row(first + next),
                           static_cast<std::uint32_t>((weights[i] & 0xffff) | (next > i ? weights[next] << 16 : 0))};
  }
  const auto weighed = [&](std::ptrdiff_t x) HWY_ATTR {
    // Interleaving and demoting both keep to blocks of 16 bytes, so the one undoes the other's order.
    QuickSum left(Input::rounding + (OfSamples ? 0 : quick_bias << Quick::weight_bits));
    QuickSum right = left;
    for (int i = 0; i < pair_count; ++i) {
      const Words upper = Input::load(as_words, pairs[i].upper, x);
      const Words lower = Input::load(as_words, pairs[i].lower, x);
      const Unsigned weight = hn::Set(as_unsigned, pairs[i].weights);
      left.add(hn::BitCast(as_unsigned, hn::InterleaveLower(as_words, upper, lower)), weight);
      right.add(hn::BitCast(as_unsigned, hn::InterleaveUpper(as_words, upper, lower)), weight);
    }
    return hn::BitCast(as_words, hn::ReorderDemote2To(hn::ScalableTag<std::int16_t>(), left.result<Input::shift>(),
                                                      right.result<Input::shift>()));
  };
  for_blocks<lanes_of<Word>>(width, ends_exactly(width),
                             [&](std::ptrdiff_t x) HWY_ATTR { store_as_bytes(weighed(x), out + x); });
}

template <class T, bool OfSamples>
HWY_FLATTEN void fine_down_row(const Ring& in, int first, const int* weights, int count, Byte* out, int width) {
  using Input = DownInput<Fine, std::conditional_t<OfSamples, T, std::uint32_t>, OfSamples>;
  const Ring ring = in;
  const Byte* top = ring.row(first);
  for_blocks<outputs_at_once>(width, ends_exactly(width), [&](std::ptrdiff_t x) HWY_ATTR {
    FineSum sum(Input::rounding);
    const Byte* row = top;
    for (int i = 0; i < count; ++i, row = ring.after(row)) {
      sum.add_alike(Input::load(as_unsigned, row, x), hn::Set(as_unsigned, weights[i]));
    }
    store_as(sum.result<Input::shift>(), samples<T>(out) + x);
  });
}

template <class T, Weighing How>
AcrossRow across_of(bool dense) {
  return dense ? across_row<T, How, true> : across_row<T, How, false>;
}

inline AcrossRow find_across(Depth depth, Weighing weighing, bool dense) {
  if (weighing == Weighing::quick) return across_of<Byte, Weighing::quick>(dense);
  return depth == Depth::byte ? across_of<Byte, Weighing::fine>(dense) : across_of<Word, Weighing::fine>(dense);
}

template <bool OfSamples>
DownRow down_of(Depth depth, Weighing weighing) {
  if (weighing == Weighing::quick) return quick_down_row<OfSamples>;
  return depth == Depth::byte ? fine_down_row<Byte, OfSamples> : fine_down_row<Word, OfSamples>;
}

inline DownRow find_down(Depth depth, Weighing weighing, bool of_samples) {
  return (of_samples ? down_of<true> : down_of<false>)(depth, weighing);
}
