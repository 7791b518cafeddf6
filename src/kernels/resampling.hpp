// The arithmetic of a gather: a weighted sum along each source row, and then one down the results.

template <class SumType, int WeightBits, int KeptBits>
struct Resampling {
  using Sum = SumType;
  /// The weights of one output add up to 2^weight_bits. Those that are negative add up to less than half.
  static constexpr int weight_bits = WeightBits;
  /// A row's sum drops this many bits before the second pass.
  static constexpr int row_shift = WeightBits - KeptBits;
  static constexpr int final_shift = WeightBits + KeptBits;
  static constexpr Sum rounding = Sum{1} << (final_shift - 1);
};

/// For bytes and few taps. Weights and row results fit 16 signed bits, which both devices multiply in pairs.
using QuickResampling = Resampling<int, 14, 7>;
/// For words, and for reductions so steep that 14 bits would leave each weight only a few.
using FineResampling = Resampling<long long, 24, 8>;

constexpr int most_quick_taps = 32;
