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

HWY_FLATTEN inline void slide_sums(const Byte* sums, const Byte* entering, const Byte* leaving, Byte* out, int width) {
  const Word* from = samples<Word>(sums);
  Word* to = samples<Word>(out);
  int x = 0;
  for (; x + lanes_of<Word> <= width; x += lanes_of<Word>) {
    const Words change = hn::Sub(every<1>(entering + x, 0), every<1>(leaving + x, 0));
    hn::StoreU(hn::Add(hn::LoadU(as_words, from + x), change), as_words, to + x);
  }
  for (; x < width; ++x) to[x] = from[x] + entering[x] - leaving[x];
}

/// Each mean is the difference of two totals of all that comes before. A total is that of sixteen pixels earlier plus
/// four sums of four, so no lane waits for another.
HWY_FLATTEN inline void mean_of_chunk(MeanChunk& chunk, kernels::Run run, int channels, int outputs) {
  constexpr int lanes = lanes_of<std::uint32_t>;
  alignas(line_bytes) std::uint32_t room[2][MeanChunk::samples];
  for (auto& row : room) std::fill_n(row, MeanChunk::lead, 0);
  const Word* words = &chunk.words[MeanChunk::lead];
  std::uint32_t* fours = &room[0][MeanChunk::lead];
  std::uint32_t* totals = &room[1][MeanChunk::lead];
  const std::ptrdiff_t step = channels;
  const std::ptrdiff_t span = (run.before + 1 + run.after) * step;
  const auto length = static_cast<int>(outputs + span + lanes);

  for_blocks<lanes>(length, false, [&](std::ptrdiff_t i) HWY_ATTR {
    const auto back = [&](int pixels) HWY_ATTR {
      return hn::PromoteTo(as_unsigned,
                           hn::LoadU(hn::Rebind<Word, decltype(as_unsigned)>(), words + i - pixels * step));
    };
    hn::Store(hn::Add(hn::Add(back(1), back(2)), hn::Add(back(3), back(4))), as_unsigned, fours + i);
  });
  for_blocks_fetching<lanes>(length, false, [&](std::ptrdiff_t i) HWY_ATTR {
    const auto back = [&](int pixels) HWY_ATTR { return hn::LoadU(as_unsigned, fours + i - pixels * step); };
    const auto sixteen = hn::Add(hn::Add(back(0), back(4)), hn::Add(back(8), back(12)));
    hn::Store(hn::Add(hn::Load(as_unsigned, totals + i - 16 * step), sixteen), as_unsigned, totals + i);
  });
  for_blocks<lanes>(outputs, false, [&](std::ptrdiff_t i) HWY_ATTR {
    const auto scaled = [&](Vector<std::uint32_t> evens) HWY_ATTR {
      const auto product = hn::MulEven(evens, hn::Set(as_unsigned, static_cast<std::uint32_t>(run.scale)));
      return hn::Add(product, hn::Set(as_longs, std::uint64_t{1} << (kernels::Run::scale_bits - 1)));
    };
    const auto high_halves = [](auto pairs) HWY_ATTR {
      return hn::BitCast(as_unsigned, hn::ShiftRight<32>(hn::BitCast(as_longs, pairs)));
    };
    const auto sums = hn::Sub(hn::LoadU(as_unsigned, totals + i + span), hn::Load(as_unsigned, totals + i));
    const auto means = hn::OddEven(hn::BitCast(as_unsigned, scaled(high_halves(sums))), high_halves(scaled(sums)));
    const hn::Rebind<Byte, decltype(as_ints)> tag;
    hn::StoreU(hn::DemoteTo(tag, hn::BitCast(as_ints, means)), tag, &chunk.means[i]);
  });
}
