// The GPU's lanes: two pixels to a register, and the registers that hold a thread's part of a row.

using Byte = unsigned char;
using Word = unsigned;

constexpr Word whole_warp = 0xffffffff;

/// Two 16-bit lanes. Sums and products are plain 32-bit instructions.
struct Narrow {
  Word bits;

  static Narrow all(int value) { return {static_cast<Word>(value) * 0x10001}; }
};

inline Narrow operator+(Narrow a, Narrow b) { return {a.bits + b.bits}; }
inline Narrow operator-(Narrow a, Narrow b) { return {a.bits - b.bits}; }
inline Narrow operator*(Narrow a, int factor) { return {a.bits * static_cast<Word>(factor)}; }
inline Narrow operator&(Narrow a, Narrow b) { return {a.bits & b.bits}; }
inline Narrow operator^(Narrow a, Narrow b) { return {a.bits ^ b.bits}; }
inline Narrow lower(Narrow a, Narrow b) { return {__vminu2(a.bits, b.bits)}; }
inline Narrow higher(Narrow a, Narrow b) { return {__vmaxu2(a.bits, b.bits)}; }

#if __CUDA_ARCH__ >= 800
/// Integers below this are in the same order as the half-precision floats with their bits.
constexpr int half_infinity = 0x7c00;

template <bool Higher>
Narrow winner_as_halves(Narrow a, Narrow b) {
  Narrow result;
  if constexpr (Higher) {
    asm("max.f16x2 %0, %1, %2;" : "=r"(result.bits) : "r"(a.bits), "r"(b.bits));
  } else {
    asm("min.f16x2 %0, %1, %2;" : "=r"(result.bits) : "r"(a.bits), "r"(b.bits));
  }
  return result;
}

/// Before sm_90 the integer form takes five instructions, and this one.
template <bool Higher, long long Most>
requires(__CUDA_ARCH__ < 900 && Most < half_infinity) Narrow winner(Narrow a, Narrow b) {
  return winner_as_halves<Higher>(a, b);
}
#endif

inline Narrow low_bytes(Word word) { return {word & 0x00ff00ff}; }
inline Narrow high_bytes(Word word) { return {__byte_perm(word, 0, 0x4341)}; }

template <int Bits>
Narrow shifted(Narrow a) {
  if constexpr (Bits == 8) return high_bytes(a.bits);
  return {a.bits >> Bits & Narrow::all(0xffff >> Bits).bits};
}

/// A word of one 16-bit half of `a`, and then one of `b`. Half 0 is the low one.
inline Word halves(Word a, int half_of_a, Word b, int half_of_b) {
  return __byte_perm(a, b, (half_of_a != 0 ? 0x32 : 0x10) | (half_of_b != 0 ? 0x7600 : 0x5400));
}

/// Kept unsigned so that overflow wraps, as it does on the CPU.
struct Wide {
  Word first;
  Word second;

  static Wide all(int value) { return {static_cast<Word>(value), static_cast<Word>(value)}; }
};

template <class Function>
Wide signed_lanes(Wide a, Wide b, Function function) {
  return {static_cast<Word>(function(static_cast<int>(a.first), static_cast<int>(b.first))),
          static_cast<Word>(function(static_cast<int>(a.second), static_cast<int>(b.second)))};
}

inline Wide operator+(Wide a, Wide b) { return {a.first + b.first, a.second + b.second}; }
inline Wide operator-(Wide a, Wide b) { return {a.first - b.first, a.second - b.second}; }
inline Wide operator*(Wide a, int factor) { return {a.first * factor, a.second * factor}; }
inline Wide operator>>(Wide a, int bits) {
  return signed_lanes(a, Wide::all(bits), [](int value, int by) { return value >> by; });
}
inline Wide lower(Wide a, Wide b) {
  return signed_lanes(a, b, [](int p, int q) { return min(p, q); });
}
inline Wide absolute(Wide a) {
  return signed_lanes(a, a, [](int value, int) { return value < 0 ? -value : value; });
}
inline Wide higher(Wide a, Wide b) {
  return signed_lanes(a, b, [](int p, int q) { return max(p, q); });
}

template <int Bits>
Wide shifted(Wide a) {
  return a >> Bits;
}

inline Wide entries(const int* table, Wide index) {
  return {static_cast<Word>(__ldg(table + index.first)), static_cast<Word>(__ldg(table + index.second))};
}

inline Wide widened(Narrow a) { return {a.bits & 0xffff, a.bits >> 16}; }
inline Narrow narrowed(Wide a) { return {halves(a.first, 0, a.second, 0)}; }

struct Real {
  float first;
  float second;

  static Real all(float value) { return {value, value}; }
};

inline Real operator+(Real a, Real b) { return {a.first + b.first, a.second + b.second}; }
inline Real operator-(Real a, Real b) { return {a.first - b.first, a.second - b.second}; }
inline Real operator*(Real a, Real b) { return {a.first * b.first, a.second * b.second}; }
inline Real operator/(Real a, Real b) { return {a.first / b.first, a.second / b.second}; }
inline Real root(Real a) { return {sqrtf(a.first), sqrtf(a.second)}; }
inline Wide bits_of(Real a) { return {__float_as_uint(a.first), __float_as_uint(a.second)}; }
inline Real from_bits(Wide a) { return {__uint_as_float(a.first), __uint_as_float(a.second)}; }

/// A thread's 2N neighbouring pixels, each between 0 and Top. Register i holds columns i and i + N, so a neighbour
/// is the next register, and halving or doubling the width only renames registers. Those before 0 and from N on
/// carry the pattern into the neighbouring threads' pixels.
template <int Top, int N, int Before = 0, int After = 0>
struct Row {
  static constexpr int top = Top;
  static constexpr int count = N;
  static constexpr int sample_bytes = Top == 255 ? 1 : 2;

  Narrow registers[Before + N + After];

  Narrow& operator[](int i) { return registers[Before + i]; }
  Narrow operator[](int i) const { return registers[Before + i]; }
};

/// The row whose register i is `function(i)`.
template <int Top, int N, class Function>
Row<Top, N> row_of(Function function) {
  Row<Top, N> row;
#pragma unroll
  for (int i = 0; i < N; ++i) row[i] = function(i);
  return row;
}

/// Words in registers, which move to and from memory in the widest vectors that divide them.
template <int Count>
struct alignas(Count % 4 == 0   ? 16
               : Count % 2 == 0 ? 8
                                : 4) Words {
  Word word[Count];

  Word& operator[](int i) { return word[i]; }
  Word operator[](int i) const { return word[i]; }
};
