// Squares of 16 bytes a row, turned in registers. Pixels of three or six bytes are spread out to whole lanes for that.

template <int PixelBytes>
class Square {
 public:
  using Lane = hwy::UnsignedFromSize<std::bit_ceil(unsigned{PixelBytes})>;
  static constexpr int side = 16 / sizeof(Lane);

  /// Rows from `last` on are all taken from there.
  static void turn(const Byte* in, std::ptrdiff_t stride, int last, PlaneView out) {
    hn::Vec<decltype(tag)> rows[side];
    HWY_UNROLL(16)
    for (int i = 0; i < side; ++i) {
      rows[i] = hn::BitCast(tag, moved<PixelBytes, sizeof(Lane)>(hn::LoadU(as_block, in + std::min(i, last) * stride)));
    }
    HWY_UNROLL(4)
    for (int round = 1; round < side; round *= 2) {
      hn::Vec<decltype(tag)> next[side];
      HWY_UNROLL(8)
      for (int i = 0; i < side / 2; ++i) {
        next[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + side / 2]);
        next[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + side / 2]);
      }
      HWY_UNROLL(16)
      for (int i = 0; i < side; ++i) rows[i] = next[i];
    }
    HWY_UNROLL(16)
    for (int i = 0; i < side; ++i) {
      hn::StoreU(moved<sizeof(Lane), PixelBytes>(hn::BitCast(as_block, rows[i])), as_block, out.data + i * out.stride);
    }
  }

 private:
  static constexpr hn::FixedTag<Lane, side> tag{};

  /// From pixels that start every `From` bytes to those that start every `To`.
  template <int From, int To, class Block>
  static Block moved(Block block) {
    if constexpr (From == To) return block;
    static constexpr auto order = [] {
      std::array<Byte, 16> bytes{};
      for (int i = 0; i < side * PixelBytes; ++i) {
        bytes[i / PixelBytes * To + i % PixelBytes] = i / PixelBytes * From + i % PixelBytes;
      }
      return bytes;
    }();
    return hn::TableLookupBytes(block, hn::LoadU(as_block, order.data()));
  }
};

template <int PixelBytes>
HWY_FLATTEN void transpose_band(const Transposing& band) {
  constexpr int side = Square<PixelBytes>::side;
  const auto [in, size, readable, out] = band;
  const int in_squares = std::min(size.width, readable - (16 % PixelBytes > 0 ? 2 : 0)) / side * side;
  for (int y = 0; y < size.height; y += side) {
    const Byte* from = in.data + y * in.stride;
    Byte* to = out.data + y * PixelBytes;
    // The processor's own prefetching does not follow a column from page to page.
    for (int ahead = y + 16; ahead < std::min(y + 16 + side, size.height); ++ahead) {
      __builtin_prefetch(in.data + ahead * in.stride);
      __builtin_prefetch(in.data + ahead * in.stride + size.width * PixelBytes - 1);
    }
    for (int x = 0; x < in_squares; x += side) {
      Square<PixelBytes>::turn(from + x * PixelBytes, in.stride, size.height - 1 - y,
                               {to + x * out.stride, out.stride});
    }
    for (int x = std::max(in_squares, 0); x < size.width; ++x) {
      for (int i = 0; i < std::min(side, size.height - y); ++i) {
        std::memcpy(to + x * out.stride + i * PixelBytes, from + i * in.stride + x * PixelBytes, PixelBytes);
      }
    }
  }
}

inline TransposeBand find_transpose(int pixel_bytes) {
  constexpr std::array by_bytes{transpose_band<1>, transpose_band<2>, transpose_band<3>, transpose_band<4>};
  return pixel_bytes == 8 ? transpose_band<8> : pixel_bytes == 6 ? transpose_band<6> : by_bytes.at(pixel_bytes - 1);
}
