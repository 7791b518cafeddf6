// One 8×8 block, which one thread takes from samples to Huffman codes.

/// Arai, Agui and Nakajima's transform. Output k comes out √8 times too large for k = 0, and else 4 cos(kπ/16) times.
inline void scaled_dct(float* values, int step) {
  constexpr float cos_4 = 0.707106781F;
  constexpr float cos_6 = 0.382683432F;
  constexpr float cos_2 = 0.923879533F;
  float sums[4];
  float gaps[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    sums[i] = values[i * step] + values[(7 - i) * step];
    gaps[i] = values[i * step] - values[(7 - i) * step];
  }
  const float outer = sums[0] + sums[3];
  const float inner = sums[1] + sums[2];
  const float outer_gap = sums[0] - sums[3];
  const float both_gaps = outer_gap + sums[1] - sums[2];
  values[0] = outer + inner;
  values[4 * step] = outer - inner;
  values[2 * step] = fmaf(both_gaps, cos_4, outer_gap);
  values[6 * step] = fmaf(both_gaps, -cos_4, outer_gap);

  const float front = gaps[0] + gaps[1];
  const float middle = gaps[1] + gaps[2];
  const float back = gaps[2] + gaps[3];
  const float along = fmaf(front, cos_2, back * cos_6);
  const float against = fmaf(back, cos_2, front * -cos_6);
  const float with_middle = fmaf(middle, cos_4, gaps[0]);
  const float less_middle = fmaf(middle, -cos_4, gaps[0]);
  values[step] = with_middle + along;
  values[7 * step] = with_middle - along;
  values[5 * step] = less_middle + against;
  values[3 * step] = less_middle - against;
}

/// What is known of a block's AC levels once they are made.
struct Levels {
  /// From the highest bit of the first word down: which are not zero.
  Word nonzero[2];
  /// Of their codes, but for the end of the block.
  int bits;
  int zeros_at_end;
};

/// Returns level I in the low 16 bits. Measuring it here, in straight-line code, is quicker than a loop later.
template <int I>
Word quantise(const float* coefficients, const ComponentTables& tables, Levels& found) {
  // Adding this leaves the nearest integer in a float's low bits.
  constexpr float rounder = 12582912.0F;
  constexpr int at = zigzag(I);
  const float rounded = fmaf(coefficients[at], tables.factors[I], rounder);
  if constexpr (I > 0) {
    const float level = rounded - rounder;
    if (level != 0) {
      found.bits += tables.run_lengths[found.zeros_at_end][__float_as_uint(level) >> 23 & 15];
      found.nonzero[I / 32] |= 0x80000000 >> I % 32;
    }
    found.zeros_at_end = level != 0 ? 0 : found.zeros_at_end + 1;
  }
  return __float_as_uint(rounded);
}

template <int I = 0>
void quantise_from(const float* coefficients, const ComponentTables& tables, short* levels, Levels& found) {
  const Word first = quantise<I>(coefficients, tables, found);
  reinterpret_cast<Word*>(levels)[I / 2] = halves(first, 0, quantise<I + 1>(coefficients, tables, found), 0);
  if constexpr (I < 62) quantise_from<I + 2>(coefficients, tables, levels, found);
}

/// Writes the block's levels in zigzag order.
inline Levels transform(const Words<2>* rows, const ComponentTables& tables, short* levels) {
  // A byte in the low bits of this float's pattern is 2^23 more than its value.
  constexpr Word two_to_23 = 0x4b000000;
  float values[64];
#pragma unroll
  for (int y = 0; y < 8; ++y) {
    const Words<2> row = rows[y];
#pragma unroll
    for (int x = 0; x < 8; ++x) {
      values[8 * y + x] = __uint_as_float(__byte_perm(row[x / 4], two_to_23, 0x7650 | x % 4)) - (8388608.0F + 128);
    }
    scaled_dct(values + 8 * y, 1);
  }
#pragma unroll
  for (int x = 0; x < 8; ++x) scaled_dct(values + x, 8);
  Levels found{};
  quantise_from(values, tables, levels, found);
  return found;
}

/// An entry of `ComponentTables::codes`, with the bits of a value filled in.
struct Code {
  Word bits;
  int length;

  /// `symbols` is the symbol for a value of no bits.
  static Code of(const ComponentTables& tables, int symbols, int value = 0) {
    const int size = 32 - __clz(value < 0 ? -value : value);
    const Word entry = tables.codes[symbols + size];
    return {entry >> 5 | ((value + (value >> 31)) & ((1 << size) - 1)), static_cast<int>(entry & 31)};
  }
};

/// Adds bits, highest first, to zeroed words that other threads write too.
class BitWriter {
 public:
  BitWriter(Word* words, int start) : next_(words + start / 32), count_(start % 32) {}

  void put(Code code) {
    held_ = held_ << code.length | code.bits;
    count_ += code.length;
    if (count_ < 32) return;
    count_ -= 32;
    atomicOr(next_++, static_cast<Word>(held_ >> count_));
  }

  void flush() const {
    if (count_ > 0) atomicOr(next_, static_cast<Word>(held_ << (32 - count_)));
  }

 private:
  Word* next_;
  int count_;
  unsigned long long held_ = 0;
};

inline void put_ac_levels(BitWriter& writer, const ComponentTables& tables, const short* levels, const Levels& found) {
  int next = 1;
#pragma unroll 1
  for (int half = 0; half < 2; ++half) {
    for (Word left = half == 0 ? found.nonzero[0] : found.nonzero[1]; left != 0;) {
      const int bit = __clz(left);
      left &= ~(0x80000000 >> bit);
      const int at = 32 * half + bit;
      const int zeros = at - next;
      const Code code = Code::of(tables, zeros % 16U * 16, levels[at]);
#pragma unroll 1
      for (int rest = zeros; rest >= 16; rest -= 16) writer.put(Code::of(tables, sixteen_zeros));
      writer.put(code);
      next = at + 1;
    }
  }
}
