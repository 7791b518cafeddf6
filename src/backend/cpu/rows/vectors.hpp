// The lanes that kernels/lanes.hpp asks for, and the loop that every row function runs.
//
// Like those in kernels/, the headers in this folder include nothing and open no namespace: rows.cpp compiles them
// once for each target.

using Byte = std::uint8_t;
using Word = std::uint16_t;

inline constexpr hn::ScalableTag<Byte> as_bytes;
inline constexpr hn::ScalableTag<Word> as_words;
inline constexpr hn::ScalableTag<std::int32_t> as_ints;
inline constexpr hn::ScalableTag<std::uint32_t> as_unsigned;
inline constexpr hn::ScalableTag<std::uint64_t> as_longs;
inline constexpr hn::ScalableTag<float> as_floats;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;
using Words = Vector<Word>;
using Ints = Vector<std::int32_t>;

template <class T>
constexpr int lanes_of = static_cast<int>(hn::MaxLanes(hn::ScalableTag<T>()));
static_assert(lanes_of<Byte> <= block_pixels);

template <class T>
const T* samples(const Byte* row) {
  return reinterpret_cast<const T*>(row);
}

template <class T>
T* samples(Byte* row) {
  return reinterpret_cast<T*>(row);
}

/// Copies pointers to rows to where no store of pixels can alias them, so that they stay in registers.
template <int Count, class Pointer>
std::array<Pointer, Count> held(const Pointer* rows) {
  return [rows]<int... Index>(std::integer_sequence<int, Index...>) { return std::array{rows[Index]...}; }
  (std::make_integer_sequence<int, Count>());
}

/// Calls `body` with the first column of each block of a row.
template <int Pixels, class Body>
void for_blocks(int width, bool exactly, Body body) {
  const std::ptrdiff_t last = exactly ? width - Pixels : width;
  for (std::ptrdiff_t x = 0; x < width; x += Pixels) body(x < last ? x : last);
}

/// The same, while it fetches what is due.
template <int Pixels, class Body>
void for_blocks_fetching(int width, bool exactly, Body body) {
  Due first = due_soon[0];
  Due second = due_soon[1];
  if (first.next >= first.end) return for_blocks<Pixels>(width, exactly, body);
  for_blocks<Pixels>(width, exactly, [&](std::ptrdiff_t x) HWY_ATTR {
    first.fetch_line();
    second.fetch_line();
    body(x);
  });
  due_soon = {first, second};
}

/// Takes the words as signed, and saturates them.
inline void store_as_bytes(Words words, Byte* to) {
  const hn::Rebind<Byte, hn::ScalableTag<Word>> tag;
  hn::StoreU(hn::DemoteTo(tag, hn::BitCast(hn::ScalableTag<std::int16_t>(), words)), tag, to);
}

struct Narrow {
  Words words;

  static Narrow all(int value) { return {hn::Set(as_words, static_cast<Word>(value))}; }
};

inline Narrow operator+(Narrow a, Narrow b) { return {hn::Add(a.words, b.words)}; }
inline Narrow operator-(Narrow a, Narrow b) { return {hn::Sub(a.words, b.words)}; }
inline Narrow operator*(Narrow a, int factor) { return {hn::Mul(a.words, Narrow::all(factor).words)}; }
inline Narrow operator&(Narrow a, Narrow b) { return {hn::And(a.words, b.words)}; }
inline Narrow operator^(Narrow a, Narrow b) { return {hn::Xor(a.words, b.words)}; }
inline Narrow lower(Narrow a, Narrow b) { return {hn::Min(a.words, b.words)}; }
inline Narrow higher(Narrow a, Narrow b) { return {hn::Max(a.words, b.words)}; }

template <int Bits>
Narrow shifted(Narrow a) {
  return {hn::ShiftRight<Bits>(a.words)};
}

/// The even and the odd lanes apart, so that widening and narrowing move nothing between lanes.
struct Wide {
  Ints even;
  Ints odd;

  static Wide all(int value) { return {hn::Set(as_ints, value), hn::Set(as_ints, value)}; }
};

inline Wide operator+(Wide a, Wide b) { return {hn::Add(a.even, b.even), hn::Add(a.odd, b.odd)}; }
inline Wide operator-(Wide a, Wide b) { return {hn::Sub(a.even, b.even), hn::Sub(a.odd, b.odd)}; }
inline Wide lower(Wide a, Wide b) { return {hn::Min(a.even, b.even), hn::Min(a.odd, b.odd)}; }
inline Wide absolute(Wide a) { return {hn::Abs(a.even), hn::Abs(a.odd)}; }
inline Wide higher(Wide a, Wide b) { return {hn::Max(a.even, b.even), hn::Max(a.odd, b.odd)}; }

inline Wide operator*(Wide a, int factor) {
  return {hn::Mul(a.even, hn::Set(as_ints, factor)), hn::Mul(a.odd, hn::Set(as_ints, factor))};
}

inline Wide operator>>(Wide a, int bits) { return {hn::ShiftRightSame(a.even, bits), hn::ShiftRightSame(a.odd, bits)}; }

template <int Bits>
Wide shifted(Wide a) {
  return {hn::ShiftRight<Bits>(a.even), hn::ShiftRight<Bits>(a.odd)};
}

inline Wide entries(const int* table, Wide index) {
  return {hn::GatherIndex(as_ints, table, index.even), hn::GatherIndex(as_ints, table, index.odd)};
}

inline Wide widened(Narrow a) {
  const auto pairs = hn::BitCast(as_unsigned, a.words);
  return {hn::BitCast(as_ints, hn::And(pairs, hn::Set(as_unsigned, 0xffff))),
          hn::BitCast(as_ints, hn::ShiftRight<16>(pairs))};
}

inline Narrow narrowed(Wide a) {
  return {hn::BitCast(as_words, hn::OrAnd(hn::ShiftLeft<16>(a.odd), a.even, hn::Set(as_ints, 0xffff)))};
}

struct Real {
  Vector<float> even;
  Vector<float> odd;

  static Real all(float value) { return {hn::Set(as_floats, value), hn::Set(as_floats, value)}; }
};

inline Real operator+(Real a, Real b) { return {hn::Add(a.even, b.even), hn::Add(a.odd, b.odd)}; }
inline Real operator-(Real a, Real b) { return {hn::Sub(a.even, b.even), hn::Sub(a.odd, b.odd)}; }
inline Real operator*(Real a, Real b) { return {hn::Mul(a.even, b.even), hn::Mul(a.odd, b.odd)}; }
inline Real operator/(Real a, Real b) { return {hn::Div(a.even, b.even), hn::Div(a.odd, b.odd)}; }
inline Real root(Real a) { return {hn::Sqrt(a.even), hn::Sqrt(a.odd)}; }
inline Wide bits_of(Real a) { return {hn::BitCast(as_ints, a.even), hn::BitCast(as_ints, a.odd)}; }
inline Real from_bits(Wide a) { return {hn::BitCast(as_floats, a.even), hn::BitCast(as_floats, a.odd)}; }
