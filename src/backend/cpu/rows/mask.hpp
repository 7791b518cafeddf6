// Masks as bits, where a minimum is an AND and a maximum an OR.

HWY_FLATTEN inline void pack_row(const Byte* in, Byte* out, int width) {
  for_blocks<lanes_of<Byte>>(width, false, [&](std::ptrdiff_t x) HWY_ATTR {
    hn::StoreMaskBits(as_bytes, hn::MaskFromVec(hn::LoadU(as_bytes, in + x)), out + (x >> 3));
  });
}

HWY_FLATTEN inline void unpack_row(const Byte* in, Byte* out, int width) {
  const auto unpack = [in](std::ptrdiff_t x, Byte* to) HWY_ATTR {
    hn::StoreU(hn::VecFromMask(as_bytes, hn::LoadMaskBits(as_bytes, in + (x >> 3))), as_bytes, to);
  };
  std::ptrdiff_t x = 0;
  for (; x + lanes_of<Byte> <= width; x += lanes_of<Byte>) unpack(x, out + x);
  if (x == width) return;
  // The last block cannot move back, since it must start on a whole byte of bits.
  Byte rest[lanes_of<Byte>];
  unpack(x, rest);
  std::memcpy(out + x, rest, width - x);
}

using Bits = Vector<std::uint64_t>;

inline Bits load_bits(const Byte* from) { return hn::BitCast(as_longs, hn::LoadU(as_bytes, from)); }

/// `tap(i, byte)` gives the bits of tap i from that byte of the row on.
template <graph::Extreme Extreme, class Tap>
void fold_bits(int taps, Byte* out, int width, Tap tap) {
  for_blocks<lanes_of<Byte>>((width + 7) / 8, false, [&](std::ptrdiff_t byte) HWY_ATTR {
    Bits result = tap(0, byte);
    for (int i = 1; i < taps; ++i) {
      result = Extreme == graph::Extreme::minimum ? hn::And(result, tap(i, byte)) : hn::Or(result, tap(i, byte));
    }
    hn::StoreU(hn::BitCast(as_bytes, result), as_bytes, out + byte);
  });
}

template <graph::Extreme Extreme>
HWY_FLATTEN void bits_across_row(const Byte* in, const int* offsets, int taps, Byte* out, int width) {
  fold_bits<Extreme>(taps, out, width, [&](int i, std::ptrdiff_t byte) HWY_ATTR {
    // The bits that a shift leaves empty come from a load one byte further on.
    const Byte* from = in + byte + (offsets[i] >> 3);
    const int bit = offsets[i] & 7;
    return hn::Or(hn::ShiftRightSame(load_bits(from), bit), hn::ShiftLeftSame(load_bits(from + 1), 8 - bit));
  });
}

template <graph::Extreme Extreme>
HWY_FLATTEN void bits_down_row(InRows in, int taps, Byte* out, int width) {
  fold_bits<Extreme>(taps, out, width, [&](int i, std::ptrdiff_t byte) HWY_ATTR { return load_bits(in[i] + byte); });
}

inline MaskRows find_mask_rows(graph::Extreme extreme) {
  using graph::Extreme;
  if (extreme == Extreme::minimum) {
    return {pack_row, unpack_row, bits_across_row<Extreme::minimum>, bits_down_row<Extreme::minimum>};
  }
  return {pack_row, unpack_row, bits_across_row<Extreme::maximum>, bits_down_row<Extreme::maximum>};
}
