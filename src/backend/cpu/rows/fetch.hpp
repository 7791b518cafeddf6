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
