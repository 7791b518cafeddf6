// Resampling straight from memory into registers.

/// Where each output needs reads of its own, a thread's neighbouring outputs would send every read of the warp to a
/// dozen cache lines. So outputs are dealt to the lanes in turn: this is the column of a lane's i-th.
template <int N>
int dealt_column(const Place& place, int i) {
  return inside(Border::repeat, place.x - lane() * 2 * N + i * warp_size + lane(), place.width);
}

/// Gives dealt outputs back to the threads whose columns they are.
template <int Top, int N>
Row<Top, N> collected(const Row<Top, N>& dealt, Word* staging) {
  const Tile<Top, N> tile(staging);
#pragma unroll
  for (int i = 0; i < N; ++i) {
    const Wide values = widened(dealt[i]);
    tile.pixel(i * warp_size + lane(), 0) = values.first;
    tile.pixel((i + N) * warp_size + lane(), 0) = values.second;
  }
  __syncwarp();
  const Row<Top, N> row = tile.get(0);
  __syncwarp();
  return row;
}

/// `sum` plus two signed 16-bit weights times two bytes: the low two of `bytes`, or the high two.
inline int weigh_pair(Word weights, Word bytes, bool high, int sum) {
#if __CUDA_ARCH__ >= 610
  if (high) {
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  } else {
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  }
  return sum;
#else
  const int pair = static_cast<int>(high ? bytes >> 16 : bytes & 0xffff);
  return sum + static_cast<short>(weights) * (pair & 0xff) + static_cast<short>(weights >> 16) * (pair >> 8);
#endif
}

template <bool Overshoots>
int clamped_if(int value, int most) {
  return Overshoots ? max(0, min(value, most)) : value;
}

/// A gather of bytes, with QuickResampling. Each `Sharing` neighbouring outputs read one window of 8 bytes;
/// if that is 1 they are dealt. Pairs and Rows are the numbers of taps if those are few enough to unroll, and else 0.
template <int N, int Step, int Sharing, int Pairs, int Rows, bool Overshoots>
class QuickGather {
 public:
  QuickGather(const PairTable& across, const TapTable& down, const Place& place)
      : across_(across), down_(down), place_(place) {}

  /// A row for each byte of a pixel. They share their reads, and the compiler drops those that go unused.
  template <bool Aligned>
  [[nodiscard]] Planes<Row<255, N>, Step> rows(const Reader<Aligned>& reader, int dy) const {
    const int y = inside(Border::repeat, place_.y + dy, place_.height);
    const int top = __ldg(down_.first + y);
    const int count = Rows > 0 ? Rows : down_.count;
    Sums sums;
#pragma unroll
    for (int& sum : sums.plane) sum = QuickResampling::rounding;
#pragma unroll(Rows > 0 ? Rows : 1)
    for (int j = 0; j < count; ++j) {
      const Sums across = sums_across(reader, reader.row(top + j));
      const int weight = __ldg(down_.weights + y * count + j);
#pragma unroll
      for (int i = 0; i < pixels * Step; ++i) sums.plane[i] += weight * (across.plane[i] >> QuickResampling::row_shift);
    }
    Planes<Row<255, N>, Step> channels;
#pragma unroll
    for (int c = 0; c < Step; ++c) {
      channels.plane[c] = row_of<255, N>([&](int i) {
        const auto sum = [&](int pixel) -> Word {
          return clamped_if<Overshoots>(sums.plane[pixel * Step + c], 255 << QuickResampling::final_shift);
        };
        const Narrow high{halves(sum(i), 1, sum(i + N), 1)};
        return shifted<QuickResampling::final_shift - 16>(high);
      });
    }
    return channels;
  }

 private:
  static constexpr int pixels = 2 * N;
  using Sums = Planes<int, pixels * Step>;

  template <bool Aligned>
  [[nodiscard]] Sums sums_across(const Reader<Aligned>& reader, int row) const {
    Sums sums{};
#pragma unroll(Pairs > 0 ? Pairs : 1)
    for (int pair = 0; pair < (Pairs > 0 ? Pairs : across_.pairs); ++pair) {
      Words<2> window{};
#pragma unroll
      for (int i = 0; i < pixels; ++i) {
        const bool high = Sharing > 1 && i % 2 == 1;
        const Word choice = entry(pair, high ? i - 1 : i).window;
        if (i % Sharing == 0) window = window_at(reader, row, choice);
#pragma unroll
        for (int c = 0; c < Step; ++c) {
          const Word bytes = __byte_perm(window[0], window[1], choice + c * 0x1111);
          int& sum = sums.plane[i * Step + c];
          sum = weigh_pair(entry(pair, i).weights, bytes, high, sum);
        }
      }
    }
    return sums;
  }

  [[nodiscard]] TapPair entry(int pair, int i) const {
    const int thread = max(0, min(place_.x, across_.outputs - pixels)) / pixels;
    const int x = Sharing == 1 ? dealt_column<N>(place_, i) : thread * pixels + i;
    const uint2 words =
        __ldg(reinterpret_cast<const uint2*>(across_.entries + across_.index(pair, x, pixels, Sharing)));
    return {words.x, words.y};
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
};

/// A gather whose columns are one run from `left` on, so that it reads whole vectors as a load does. The sums across
/// would only be the samples shifted up. Rows is as above.
template <int PixelBytes, int SampleBytes, class Scheme, int Rows, bool Overshoots, bool Aligned, int N>
auto fetch_down(const Reader<Aligned>& reader, const Columns<N, Border::none>& columns, const Place& place, int dy,
                const TapTable& down, int left) {
  constexpr int count = N * PixelBytes / 2;
  const int y = inside(Border::repeat, place.y + dy, place.height);
  const int top = __ldg(down.first + y);
  const auto words_of = [&](int j) {
    return reader.template words<count>(reader.row(top + j) + (left + columns.start) * PixelBytes);
  };
  if constexpr (Rows == 1) return words_of(0);

  constexpr int to_a_word = 4 / SampleBytes;
  constexpr int bits = 8 * SampleBytes;
  const int rows = Rows > 0 ? Rows : down.count;
  typename Scheme::Sum sums[count * to_a_word] = {};
#pragma unroll(Rows > 0 ? Rows : 4)
  for (int j = 0; j < rows; ++j) {
    const Words<count> words = words_of(j);
    const typename Scheme::Sum weight = __ldg(down.weights + y * rows + j);
#pragma unroll
    for (int i = 0; i < count * to_a_word; ++i) {
      sums[i] += weight * static_cast<int>(words[i / to_a_word] >> i % to_a_word * bits & ((1 << bits) - 1));
    }
  }
  Words<count> result{};
#pragma unroll
  for (int i = 0; i < count * to_a_word; ++i) {
    const auto sum = static_cast<int>((sums[i] + (1 << (Scheme::weight_bits - 1))) >> Scheme::weight_bits);
    const Word sample = clamped_if<Overshoots>(sum, (1 << bits) - 1);
    result[i / to_a_word] |= sample << i % to_a_word * bits;
  }
  return result;
}

/// A gather with FineResampling, whose outputs are dealt. Across and Down are the numbers of taps if those are few
/// enough to unroll, and else 0. Words are read as two bytes unless they are Aligned.
template <int Top, int N, int First, int Step, int Across, int Down, bool Aligned>
Row<Top, N> fine_gather(const Source& source, const TapTable& across, const TapTable& down, const Place& place,
                        int dy) {
  using Sum = FineResampling::Sum;
  const int columns = Across > 0 ? Across : across.count;
  const int rows = Down > 0 ? Down : down.count;
  const int y = inside(Border::repeat, place.y + dy, place.height);
  const int top = source.first_row + __ldg(down.first + y) * source.stride + First;
  const auto read = [](const Byte* at) -> int {
    if constexpr (Top == 255) return *at;
    return Aligned ? *reinterpret_cast<const unsigned short*>(at) : at[0] | at[1] << 8;
  };
  const auto weight = [](const TapTable& taps, int index) { return Sum{__ldg(taps.weights + index)}; };
  const auto sample = [&](int output) {
    const int x = dealt_column<N>(place, output);
    const int corner = top + __ldg(across.first + x) * Step;
    Sum sum = FineResampling::rounding;
#pragma unroll(Down > 0 ? Down : 1)
    for (int j = 0; j < rows; ++j) {
      const Byte* const from = source.data + static_cast<Word>(corner + j * source.stride);
      Sum row = 0;
#pragma unroll(Across > 0 ? Across : 4)
      for (int i = 0; i < columns; ++i) row += weight(across, x * columns + i) * read(from + i * Step);
      sum += weight(down, y * rows + j) * static_cast<int>(row >> FineResampling::row_shift);
    }
    return static_cast<Word>(clamped_if<true>(static_cast<int>(sum >> FineResampling::final_shift), Top));
  };
  return row_of<Top, N>([&](int i) { return narrowed({sample(i), sample(i + N)}); });
}
