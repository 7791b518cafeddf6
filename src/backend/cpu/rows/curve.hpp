// A table of 256 bytes, as sixteen shuffles. That is several times quicker than gathering its entries from memory.

HWY_FLATTEN inline void curve_row(const Curve& curve, const Byte* in, Byte* out, int width) {
  constexpr int part_bytes = 16;
  Vector<Byte> parts[std::tuple_size_v<Curve> / part_bytes];
  for (std::size_t i = 0; i < std::size(parts); ++i) parts[i] = hn::LoadDup128(as_bytes, &curve[i * part_bytes]);
  for_blocks<lanes_of<Byte>>(width, ends_exactly(width), [&](std::ptrdiff_t x) HWY_ATTR {
    const auto values = hn::LoadU(as_bytes, in + x);
    const auto low = hn::And(values, hn::Set(as_bytes, part_bytes - 1));
    const auto high = hn::Xor(values, low);
    auto result = hn::TableLookupBytes(parts[0], low);
    HWY_UNROLL(16)
    for (std::size_t i = 1; i < std::size(parts); ++i) {
      result =
          hn::IfThenElse(hn::Eq(high, hn::Set(as_bytes, i * part_bytes)), hn::TableLookupBytes(parts[i], low), result);
    }
    hn::StoreU(result, as_bytes, out + x);
  });
}
