template <class T>
HWY_FLATTEN std::uint32_t sum_row(const Byte* in, int width) {
  auto sums = hn::Zero(as_unsigned);
  int x = 0;
  for (; x + lanes_of<std::uint32_t> <= width; x += lanes_of<std::uint32_t>) {
    const hn::Rebind<T, hn::ScalableTag<std::uint32_t>> tag;
    sums = hn::Add(sums, hn::PromoteTo(as_unsigned, hn::LoadU(tag, samples<T>(in) + x)));
  }
  std::uint32_t sum = hn::GetLane(hn::SumOfLanes(as_unsigned, sums));
  for (; x < width; ++x) {
    T sample = 0;
    std::memcpy(&sample, in + x * sizeof(T), sizeof(T));
    sum += sample;
  }
  return sum;
}

inline SumRow find_sum(Depth depth) { return depth == Depth::byte ? sum_row<Byte> : sum_row<Word>; }

HWY_FLATTEN inline void add_rows(InRows in, int count, Byte* out, int width) {
  if (width < lanes_of<Byte>) {
    for (int x = 0; x < width; ++x) {
      Word sum = 0;
      for (int i = 0; i < count; ++i) sum += in[i][x];
      std::memcpy(out + x * sizeof sum, &sum, sizeof sum);
    }
    return;
  }
  for_blocks<lanes_of<Byte>>(width, true, [&](std::ptrdiff_t x) HWY_ATTR {
    // Pairs of bytes are added as words, and the odd ones' share is taken out at the end.
    Narrow pairs = Narrow::all(0);
    Narrow odd = pairs;
    HWY_UNROLL(4)
    for (int i = 0; i < count; ++i) {
      const Narrow next{hn::BitCast(as_words, hn::LoadU(as_bytes, in[i] + x))};
      pairs = pairs + next;
      odd = odd + shifted<8>(next);
    }
    store_columns(pairs - odd * 256, odd, samples<Word>(out) + x);
  });
}
