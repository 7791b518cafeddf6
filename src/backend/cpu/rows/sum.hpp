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
