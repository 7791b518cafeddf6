template <class T>
HWY_FLATTEN std::uint32_t sum_row(const Byte* in, int width) {
  auto sums = hn::Zero(as_unsigned);
  int x = 0;
  for (; x + lanes_of<std::uint32_t> <= width; x += lanes_of<std::uint32_t>) {
    const hn::Rebind<T, hn::ScalableTag<std::uint32_t>> tag;
    sums = hn::Add(sums, hn::PromoteTo(as_unsigned, hn::LoadU(tag, samples<T>(in) + x)));
  }
  std::uint32_t sum = hn::GetLane(hn::SumOfLanes(as_unsigned, sums));
  for (; x < width; ++x) sum += sample_at<T>(in, x);
  return sum;
}

inline SumRow find_sum(Depth depth) { return depth == Depth::byte ? sum_row<Byte> : sum_row<Word>; }

/// `Run::scaled`, for a scale below one.
inline Ints scaled_by(const kernels::Run& run, Unsigned sums) {
  const auto scaled = [&](Unsigned evens) HWY_ATTR {
    const auto product = hn::MulEven(evens, hn::Set(as_unsigned, static_cast<std::uint32_t>(run.scale)));
    return hn::Add(product, hn::Set(as_longs, std::uint64_t{1} << (kernels::Run::scale_bits - 1)));
  };
  const auto high_halves = [](auto pairs) HWY_ATTR {
    return hn::BitCast(as_unsigned, hn::ShiftRight<32>(hn::BitCast(as_longs, pairs)));
  };
  return hn::BitCast(as_ints,
                     hn::OddEven(hn::BitCast(as_unsigned, scaled(high_halves(sums))), high_halves(scaled(sums))));
}

template <class T>
HWY_FLATTEN void slide_row(const Slide& slide, kernels::Run run, int width) {
  using Sum = hwy::MakeWide<T>;
  const Slide rows = slide;
  const hn::ScalableTag<Sum> tag;
  int x = 0;
  for (; x + lanes_of<Sum> <= width; x += lanes_of<Sum>) {
    const auto wide = [&](const Byte* row) HWY_ATTR {
      return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<T, decltype(tag)>(), samples<T>(row) + x));
    };
    const auto sums =
        hn::Add(hn::LoadU(tag, samples<Sum>(rows.sums) + x), hn::Sub(wide(rows.entering), wide(rows.leaving)));
    hn::StoreU(sums, tag, samples<Sum>(rows.new_sums) + x);
    if constexpr (sizeof(T) > 1) store_as(scaled_by(run, sums), samples<T>(rows.means) + x);
  }
  for (; x < width; ++x) {
    const Sum sum = samples<Sum>(rows.sums)[x] + sample_at<T>(rows.entering, x) - sample_at<T>(rows.leaving, x);
    samples<Sum>(rows.new_sums)[x] = sum;
    if constexpr (sizeof(T) > 1) samples<T>(rows.means)[x] = run.scaled(sum);
  }
}

inline SlideRow find_slide(Depth from) { return from == Depth::byte ? slide_row<Byte> : slide_row<Word>; }

/// Each mean is the difference of two totals of all that comes before. A total is that of sixteen pixels earlier plus
/// four sums of four, so no lane waits for another.
template <class T>
HWY_FLATTEN void mean_row(const MeanChunk& chunk, kernels::Run run, int channels, Byte* out, int outputs) {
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
  for_blocks<lanes>(length, false, [&](std::ptrdiff_t i) HWY_ATTR {
    const auto back = [&](int pixels) HWY_ATTR { return hn::LoadU(as_unsigned, fours + i - pixels * step); };
    const auto sixteen = hn::Add(hn::Add(back(0), back(4)), hn::Add(back(8), back(12)));
    hn::Store(hn::Add(hn::Load(as_unsigned, totals + i - 16 * step), sixteen), as_unsigned, totals + i);
  });
  for_blocks<lanes>(outputs, false, [&](std::ptrdiff_t i) HWY_ATTR {
    const auto sums = hn::Sub(hn::LoadU(as_unsigned, totals + i + span), hn::Load(as_unsigned, totals + i));
    store_as(scaled_by(run, sums), samples<T>(out) + i);
  });
}

inline MeanRow find_mean(Depth to) { return to == Depth::byte ? mean_row<Byte> : mean_row<Word>; }
