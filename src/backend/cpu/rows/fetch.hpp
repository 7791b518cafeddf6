// The rows of fetches that gain from vectors. Bytes are shuffled 16 at a time.

inline constexpr hn::FixedTag<Byte, 16> as_block;
inline constexpr hn::FixedTag<Word, 8> as_word_block;

HWY_FLATTEN inline void unpack_words_row(const Unpacking& table, const Byte* in, int in_bytes, Byte* out, int width) {
  const auto part = [](const Unpacking::Part& of) HWY_ATTR {
    return [bytes = hn::LoadU(as_block, of.bytes.data()),
            factors = hn::LoadU(as_word_block, of.factors.data())](auto block)
               HWY_ATTR { return hn::Mul(hn::BitCast(as_word_block, hn::TableLookupBytes(block, bytes)), factors); };
  };
  const auto high = part(table.high);
  const auto low = part(table.low);
  const int step = table.bits;
  const auto low_scale = hn::Set(as_word_block, 1 << (step - 8));
  const auto unpack = [&](const Byte* from, Byte* to) HWY_ATTR {
    const auto block = hn::LoadU(as_block, from);
    const auto words = hn::Or(hn::Mul(hn::ShiftRight<8>(high(block)), low_scale), hn::MulHigh(low(block), low_scale));
    hn::StoreU(hn::BitCast(as_block, words), as_block, to);
  };
  int x = 0;
  int at = 0;
  HWY_UNROLL(4)
  for (; at + 16 <= in_bytes; at += step, x += Unpacking::block_pixels) unpack(in + at, out + 2 * x);
  for (; x < width; at += step, x += Unpacking::block_pixels) {
    Byte block[16] = {};
    std::memcpy(block, in + at, in_bytes - at);
    unpack(block, block);
    std::memcpy(out + 2 * x, block, std::min(2 * (width - x), 16));
  }
}

HWY_FLATTEN inline void reverse_row(const Byte* in, int pixel_bytes, Byte* out, int width) {
  // A block ends with its last whole pixel, and what it writes after its first is overwritten by the next.
  const int whole = 16 / pixel_bytes * pixel_bytes;
  Byte order[16] = {};
  for (int first = 0; first < whole; first += pixel_bytes) {
    for (int i = 0; i < pixel_bytes; ++i) order[first + i] = 16 - pixel_bytes - first + i;
  }
  const auto shuffle = hn::LoadU(as_block, order);
  const std::ptrdiff_t bytes = static_cast<std::ptrdiff_t>(width) * pixel_bytes;
  std::ptrdiff_t at = 0;
  HWY_UNROLL(4)
  for (; at + 16 <= bytes; at += whole) {
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(as_block, in + (bytes - at - 16)), shuffle), as_block, out + at);
  }
  for (; at < bytes; at += pixel_bytes) std::memcpy(out + at, in + (bytes - at - pixel_bytes), pixel_bytes);
}

/// `MapEntry::blend`, with a pixel's channels side by side.
template <int Channels>
HWY_FLATTEN void remap_row(PlaneView in, Size size, const kernels::MapEntry* entries, Byte* out, int width) {
  const hn::FixedTag<std::int16_t, 8> as_pairs;
  const hn::FixedTag<std::int32_t, 4> as_sums;
  constexpr Byte zero = 0x80;
  constexpr Byte right = 8 - Channels;
  constexpr Byte pair_order[16] = {0, zero, right,     zero, 1, zero, right + 1, zero,
                                   2, zero, right + 2, zero, 3, zero, 7,         zero};
  constexpr Byte pixel_order[16] = {0, 4, 8, 12};
  const auto to_pairs = hn::LoadU(as_block, pair_order);
  const auto to_pixel = hn::LoadU(as_block, pixel_order);
  // Two pixels, as their first four bytes and their last four.
  const auto pairs_at = [&](const Byte* from) HWY_ATTR {
    const auto four = [&](const Byte* at) HWY_ATTR {
      std::int32_t bytes = 0;
      std::memcpy(&bytes, at, sizeof bytes);
      return hn::Set(as_sums, bytes);
    };
    const auto both = hn::BitCast(as_block, hn::OddEven(four(from + 2 * Channels - 4), four(from)));
    return hn::BitCast(as_pairs, hn::TableLookupBytesOr0(both, to_pairs));
  };
  constexpr int shift = 2 * kernels::MapEntry::weight_bits;
  const std::ptrdiff_t down = size.height > 1 ? in.stride : 0;
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const kernels::MapEntry entry = entries[x];
    const Byte* top = in.data + entry.y * in.stride + entry.x * Channels;
    const auto column_sums = hn::Add(hn::Mul(pairs_at(top), hn::Set(as_pairs, entry.top)),
                                     hn::Mul(pairs_at(top + down), hn::Set(as_pairs, entry.bottom)));
    const auto weights = hn::BitCast(as_pairs, hn::Set(as_sums, entry.left | entry.right << 16));
    auto spare = hn::Zero(as_sums);
    const auto sums =
        hn::ReorderWidenMulAccumulate(as_sums, column_sums, weights, hn::Set(as_sums, 1 << (shift - 1)), spare);
    const auto results = hn::BitCast(as_block, hn::ShiftRight<shift>(hn::RearrangeToOddPlusEven(sums, spare)));
    const std::int32_t pixel = hn::GetLane(hn::BitCast(as_sums, hn::TableLookupBytes(results, to_pixel)));
    std::memcpy(out + x * Channels, &pixel, Channels);
  }
}

inline RemapRow find_remap(int channels) { return channels == 3 ? remap_row<3> : remap_row<4>; }
