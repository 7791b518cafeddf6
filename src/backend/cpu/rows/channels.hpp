// Between interleaved pixels and planes.

template <class T, int Channels>
HWY_FLATTEN void split_row(InRows in, OutRows out, int width) {
  const Byte* pixels = in[0];
  const auto planes = held<Channels>(out);
  if (width < lanes_of<T>) {
    for (int i = 0; i < width * Channels; ++i) {
      std::memcpy(planes[i % Channels] + i / Channels * sizeof(T), pixels + i * sizeof(T), sizeof(T));
    }
    return;
  }
  for_blocks_fetching<lanes_of<T>>(width, true, [&](std::ptrdiff_t x) HWY_ATTR {
    const hn::ScalableTag<T> tag;
    const T* from = samples<T>(pixels) + x * Channels;
    Vector<T> channel[Channels];
    if constexpr (Channels == 2) hn::LoadInterleaved2(tag, from, channel[0], channel[1]);
    if constexpr (Channels == 3) hn::LoadInterleaved3(tag, from, channel[0], channel[1], channel[2]);
    if constexpr (Channels == 4) hn::LoadInterleaved4(tag, from, channel[0], channel[1], channel[2], channel[3]);
    HWY_UNROLL(4)
    for (int c = 0; c < Channels; ++c) hn::StoreU(channel[c], tag, samples<T>(planes[c]) + x);
  });
}

template <class T, int Channels>
HWY_FLATTEN void merge_row(InRows in, OutRows out, int width) {
  const auto planes = held<Channels>(in);
  Byte* pixels = out[0];
  if (width < lanes_of<T>) {
    for (int i = 0; i < width * Channels; ++i) {
      std::memcpy(pixels + i * sizeof(T), planes[i % Channels] + i / Channels * sizeof(T), sizeof(T));
    }
    return;
  }
  for_blocks_fetching<lanes_of<T>>(width, true, [&](std::ptrdiff_t x) HWY_ATTR {
    const hn::ScalableTag<T> tag;
    const auto channel = [&](int c) HWY_ATTR { return hn::LoadU(tag, samples<T>(planes[c]) + x); };
    T* to = samples<T>(pixels) + x * Channels;
    if constexpr (Channels == 2) hn::StoreInterleaved2(channel(0), channel(1), tag, to);
    if constexpr (Channels == 3) hn::StoreInterleaved3(channel(0), channel(1), channel(2), tag, to);
    if constexpr (Channels == 4) hn::StoreInterleaved4(channel(0), channel(1), channel(2), channel(3), tag, to);
  });
}

HWY_FLATTEN inline void repack_row(const Repacking& repacking, const Byte* in, Byte* out, int width) {
  const hn::FixedTag<Byte, Repacking::block_bytes> tag;
  const auto copies = hn::LoadU(tag, repacking.copies.data());
  const auto constants = hn::LoadU(tag, repacking.constants.data());
  const std::ptrdiff_t from_bytes = repacking.from_bytes;
  const std::ptrdiff_t to_bytes = repacking.to_bytes;
  // A block of three-byte pixels reaches into the sixth.
  constexpr int reach = 6;
  std::ptrdiff_t x = 0;
  HWY_UNROLL(4)
  for (; x + reach <= width; x += Repacking::block_pixels) {
    const auto copied = hn::TableLookupBytesOr0(hn::LoadU(tag, in + x * from_bytes), copies);
    hn::StoreU(hn::Or(copied, constants), tag, out + x * to_bytes);
  }
  for (; x < width; ++x) {
    for (int i = 0; i < to_bytes; ++i) {
      const Byte source = repacking.copies[i];
      out[x * to_bytes + i] = source == Repacking::no_byte ? repacking.constants[i] : in[x * from_bytes + source];
    }
  }
}

inline ChannelRow find_split(Depth depth, int channels) {
  constexpr std::array bytes{split_row<Byte, 2>, split_row<Byte, 3>, split_row<Byte, 4>};
  constexpr std::array words{split_row<Word, 2>, split_row<Word, 3>, split_row<Word, 4>};
  return (depth == Depth::byte ? bytes : words).at(channels - 2);
}

inline ChannelRow find_merge(Depth depth, int channels) {
  constexpr std::array bytes{merge_row<Byte, 2>, merge_row<Byte, 3>, merge_row<Byte, 4>};
  constexpr std::array words{merge_row<Word, 2>, merge_row<Word, 3>, merge_row<Word, 4>};
  return (depth == Depth::byte ? bytes : words).at(channels - 2);
}
