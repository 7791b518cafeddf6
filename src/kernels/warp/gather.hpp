// Resampling straight from memory into registers.

/// `sum` plus two 16-bit weights times two bytes: the low two of `bytes`, or the high two.
inline Word weigh_pair(Word weights, Word bytes, bool high, Word sum) {
#if __CUDA_ARCH__ >= 610
  return high ? __dp2a_hi(weights, bytes, sum) : __dp2a_lo(weights, bytes, sum);
#else
  const Word pair = high ? bytes >> 16 : bytes;
  return sum + (weights & 0xffff) * (pair & 0xff) + (weights >> 16) * (pair >> 8 & 0xff);
#endif
}

/// A gather of bytes, with QuickResampling. Each `Sharing` neighbouring outputs read one window of 8 bytes.
/// Pairs and Rows are the numbers of taps if those are few enough to unroll, and else 0.
template <int N, int Step, int Sharing, int Pairs, int Rows>
class QuickGather {
 public:
  QuickGather(const PairTable& across, const TapTable& down, const Place& place)
      : across_(across), down_(down), place_(place), thread_(max(0, min(place.x / pixels, across.threads - 1))) {}

  /// The channel that starts at byte First of each pixel.
  template <int First, bool Aligned>
  [[nodiscard]] Row<255, N> row(const Reader<Aligned>& reader, int dy) const {
    const int y = inside(Border::repeat, place_.y + dy, place_.height);
    const int top = __ldg(down_.first + y);
    const int rows = Rows > 0 ? Rows : down_.count;
    Word sums[pixels];
#pragma unroll
    for (Word& sum : sums) sum = QuickResampling::rounding;
#pragma unroll(Rows > 0 ? Rows : 1)
    for (int j = 0; j < rows; ++j) {
      const Words<pixels> across = sums_across<First>(reader, reader.row(top + j));
      const Word weight = __ldg(down_.weights + y * rows + j);
#pragma unroll
      for (int i = 0; i < pixels; ++i) sums[i] += weight * (across[i] >> QuickResampling::row_shift);
    }
    return row_of<255, N>([&](int i) {
      return shifted<QuickResampling::final_shift - 16>(Narrow{halves(sums[i], 1, sums[i + N], 1)});
    });
  }

 private:
  static constexpr int pixels = 2 * N;

  template <int First, bool Aligned>
  [[nodiscard]] Words<pixels> sums_across(const Reader<Aligned>& reader, int row) const {
    Words<pixels> sums{};
#pragma unroll(Pairs > 0 ? Pairs : 1)
    for (int pair = 0; pair < (Pairs > 0 ? Pairs : across_.pairs); ++pair) {
      Words<2> window{};
#pragma unroll
      for (int i = 0; i < N; ++i) {
        const TapPairs taps = entry((pair * N + i) * across_.threads + thread_);
        Word bytes = 0;
#pragma unroll
        for (int j = 0; j < 2; ++j) {
          if ((2 * i + j) % Sharing == 0) window = window_at(reader, row, taps.window[j]);
          if (j == 0 || Sharing == 1) bytes = __byte_perm(window[0], window[1], taps.window[j] + First * 0x1111);
          sums[2 * i + j] = weigh_pair(taps.weights[j], bytes, j == 1 && Sharing > 1, sums[2 * i + j]);
        }
      }
    }
    return sums;
  }

  [[nodiscard]] TapPairs entry(int index) const {
    const uint4 words = __ldg(reinterpret_cast<const uint4*>(across_.entries + index));
    return {{words.x, words.y}, {words.z, words.w}};
  }

  template <bool Aligned>
  static Words<2> window_at(const Reader<Aligned>& reader, int row, Word window) {
    const int offset = row + static_cast<int>(window >> 16) * 4;
    if constexpr (Step == 3) {
      const auto words = reader.template words<3, Words<1>>(offset);
      const Word bits = window >> 8 & 0xff;
      return {{__funnelshift_rc(words[0], words[1], bits), __funnelshift_rc(words[1], words[2], bits)}};
    } else {
      return reader.template words<2, Words<1>>(offset);
    }
  }

  PairTable across_;
  TapTable down_;
  Place place_;
  int thread_;
};

/// One output of a gather with FineResampling. Samples are read a byte at a time, since words may be misaligned.
template <int SampleBytes, int First, int Step>
__noinline__ Word fine_sample(Source source, TapTable across, TapTable down, int x, int y) {
  const Byte* from = source.data + (source.first_row + down.first[y] * source.stride + across.first[x] * Step + First);
  FineResampling::Sum sum = FineResampling::rounding;
  for (int j = 0; j < down.count; ++j) {
    FineResampling::Sum row = 0;
    for (int i = 0; i < across.count; ++i) {
      const Byte* sample = from + (j * source.stride + i * Step);
      row += FineResampling::Sum{across.weights[x * across.count + i]} * (SampleBytes == 1 ? sample[0] : sample[0] | sample[1] << 8);
    }
    sum += down.weights[y * down.count + j] * (row >> FineResampling::row_shift);
  }
  return static_cast<Word>(sum >> FineResampling::final_shift);
}

template <int Top, int N, int First, int Step>
Row<Top, N> fine_gather(const Source& source, const TapTable& across, const TapTable& down, const Place& place, int dy) {
  const auto sample = [&](int i) -> Word {
    const int x = place.x + i;
    const int y = place.y + dy;
    if (x < 0 || x >= place.width || y < 0 || y >= place.height) return 0;
    return fine_sample<Row<Top, N>::sample_bytes, First, Step>(source, across, down, x, y);
  };
  return row_of<Top, N>([&](int i) { return narrowed({sample(i), sample(i + N)}); });
}
