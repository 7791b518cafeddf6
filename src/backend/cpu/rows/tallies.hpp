// The median of bytes from cumulative histograms, which add and subtract as whole vectors.

HWY_FLATTEN inline void slide_tallies(const Byte* entering, const Byte* leaving, Byte* tallies, int width) {
  Vector<Byte> all_levels[tally_bytes / lanes_of<Byte>];
  for (int i = 0; i < tally_bytes; i += lanes_of<Byte>) all_levels[i / lanes_of<Byte>] = hn::Iota(as_bytes, i);
  for (std::ptrdiff_t x = 0; x < width; ++x, tallies += tally_bytes) {
    const auto gained = hn::Set(as_bytes, entering[x]);
    const auto lost = hn::Set(as_bytes, leaving != nullptr ? leaving[x] : 0);
    // Where nothing leaves, a zero does, which is first added at every level.
    const auto made_up = hn::Set(as_bytes, leaving != nullptr ? 0 : 1);
    HWY_UNROLL(8)
    for (int i = 0; i < tally_bytes; i += lanes_of<Byte>) {
      const auto minus_one_below = [levels = all_levels[i / lanes_of<Byte>]](auto sample)
                                       HWY_ATTR { return hn::VecFromMask(as_bytes, hn::Lt(levels, sample)); };
      const auto change = hn::Add(made_up, hn::Sub(minus_one_below(gained), minus_one_below(lost)));
      hn::StoreU(hn::Add(hn::LoadU(as_bytes, tallies + i), change), as_bytes, tallies + i);
    }
  }
}

/// The median is the number of levels that have no more than half of the window at or below them.
HWY_FLATTEN inline void medians_of_tallies(const Byte* tallies, int radius, int channels, Byte* out, int width) {
  constexpr int parts = tally_bytes / lanes_of<Word>;
  const auto column = [=](int x) {
    return tallies + std::ptrdiff_t{std::clamp(x, 0, width - 1)} * channels * tally_bytes;
  };
  const auto part = [](const Byte* tally, int i) HWY_ATTR { return every<2>(tally + i / 2 * lanes_of<Byte>, i % 2); };
  const Words past_half = hn::Set(as_words, 2 * radius * (radius + 1) + 1);
  Words window[parts];
  for (int i = 0; i < parts; ++i) {
    window[i] = part(column(-radius - 1), i);
    for (int x = -radius; x < radius; ++x) window[i] = hn::Add(window[i], part(column(x), i));
  }
  for (int x = 0; x < width; ++x) {
    const Byte* entering = column(x + radius);
    const Byte* leaving = column(x - radius - 1);
    std::size_t level = 0;
    HWY_UNROLL(16)
    for (int i = 0; i < parts; ++i) {
      window[i] = hn::Add(window[i], hn::Sub(part(entering, i), part(leaving, i)));
      level += hn::CountTrue(as_words, hn::Lt(window[i], past_half));
    }
    out[x * channels] = static_cast<Byte>(level);
  }
}
