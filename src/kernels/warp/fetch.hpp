// Fetches, from memory into registers. Those that move whole runs of pixels read words, and the others single samples.

/// `count` bits from bit `first` on.
template <int Count>
Word bits_at(const Words<Count>& words, int first, int count) {
  const int word = first / 32;
  const Word bits =
      first % 32 + count <= 32 ? words[word] >> first % 32 : __funnelshift_r(words[word], words[word + 1], first % 32);
  return bits & ((1U << count) - 1);
}

template <int N, int... Bits, bool Aligned>
Row<0xffff, N> unpacked(const Reader<Aligned>& reader, const Place& place, int dy) {
  constexpr PackedBits packing{Bits...};
  constexpr int bytes = 2 * N * packing.bits / 8;
  const int offset = Columns<N, Border::none>(place).start / (2 * N) * bytes;
  const auto words = reader.template words<(bytes + 3) / 4, Words<1>>(
      reader.row(inside(Border::repeat, place.y + dy, place.height)) + offset);
  const auto pixel = [&](int x) {
    if (packing.high_at(x) == packing.low_at(x) + packing.low_bits()) {
      return bits_at(words, packing.low_at(x), packing.bits);
    }
    return bits_at(words, packing.high_at(x), 8) << packing.low_bits() |
           bits_at(words, packing.low_at(x), packing.low_bits());
  };
  return row_of<0xffff, N>([&](int i) { return narrowed({pixel(i), pixel(i + N)}); });
}

/// The window that holds the columns `first`, `first + step` and so on, as far as the input has them.
template <int N>
Columns<N, Border::repeat> columns_from(int first, int step, int width) {
  const int start = max(0, min(step > 0 ? first : first - (2 * N - 1), width - 2 * N));
  Word order = 0;
#pragma unroll
  for (int i = 0; i < 2 * N; ++i) order |= inside(Border::repeat, first + i * step - start, 2 * N) << 4 * i;
  return {start, order};
}

/// Four rows of a transposed picture, from `dy` on. They are four neighbouring pixels in each of 2N rows of the
/// input, whose width must be a multiple of four.
template <int N, int PixelBytes, bool ReverseColumns, bool ReverseRows>
class Transposed {
 public:
  Transposed(const Reader<true>& reader, const Place& place, int dy) {
    const int y = max(0, min(place.y + dy, place.height - 4));
    const int column = ReverseColumns ? place.height - 4 - y : y;
#pragma unroll
    for (int i = 0; i < 2 * N; ++i) {
      const int x = inside(Border::repeat, place.x + i, place.width);
      runs_[i] =
          reader.template words<PixelBytes>(reader.row(ReverseRows ? place.width - 1 - x : x) + column * PixelBytes);
    }
  }

  template <int Top, int First, int Y>
  [[nodiscard]] Row<Top, N> row() const {
    constexpr int at = (ReverseColumns ? 3 - Y : Y) * PixelBytes + First;
    return row_of<Top, N>([&](int i) {
      const Word both = halves(runs_[i][at / 4], at / 2 % 2, runs_[i + N][at / 4], at / 2 % 2);
      return Top > 255 ? Narrow{both} : at % 2 == 0 ? low_bytes(both) : high_bytes(both);
    });
  }

 private:
  Words<PixelBytes> runs_[2 * N];
};

/// The sums of a thread's bytes over a run of rows.
template <int N, int PixelBytes>
class SumsDown {
 public:
  template <bool Aligned>
  SumsDown(const Reader<Aligned>& reader, const Place& place, int dy, const Run& run) {
    const Columns<N, Border::none> columns(place);
#pragma unroll 4
    for (int y = dy - run.before; y <= dy + run.after; ++y) {
      const auto words = reader.template words<count>(reader.row(inside(Border::mirror, place.y + y, place.height)) +
                                                      columns.start * PixelBytes);
#pragma unroll
      for (int i = 0; i < count; ++i) {
        by_parity_[0][i] += low_bytes(words[i]).bits;
        by_parity_[1][i] += high_bytes(words[i]).bits;
      }
    }
  }

  template <int First>
  [[nodiscard]] Row<0xffff, N> row() const {
    return row_of<0xffff, N>([&](int i) {
      const int near = First + i * PixelBytes;
      const int far = near + N * PixelBytes;
      return Narrow{halves(by_parity_[near % 2][near / 4], near / 2 % 2, by_parity_[far % 2][far / 4], far / 2 % 2)};
    });
  }

 private:
  static constexpr int count = N * PixelBytes / 2;

  Words<count> by_parity_[2] = {};
};

/// Single samples of interleaved pixels. Words are read as two bytes unless they are Aligned.
template <int SampleBytes, int Channels, bool Aligned>
struct Samples {
  static constexpr int channels = Channels;
  static constexpr int bits = 8 * SampleBytes;

  Source source;
  Extent size;

  [[nodiscard]] const Byte* pixel(int x, int y) const {
    return source.data + static_cast<Word>(source.first_row + y * source.stride + x * Channels * SampleBytes);
  }

  static Word sample(const Byte* pixel, int channel) {
    const Byte* const at = pixel + channel * SampleBytes;
    if constexpr (SampleBytes == 1) return *at;
    return Aligned ? *reinterpret_cast<const unsigned short*>(at) : at[0] | at[1] << 8;
  }
};

/// A row for each channel, of the pixels `Sampler::at(x, y)` dealt to the lanes. The compiler drops those that go
/// unused.
template <int Top, int N, class Sampler>
auto sampled(const Sampler& sampler, const Place& place, int dy) {
  const int y = inside(Border::repeat, place.y + dy, place.height);
  constexpr int channels = decltype(sampler.in)::channels;
  Planes<Row<Top, N>, channels> rows;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    const auto first = sampler.at(dealt_column<N>(place, i), y);
    const auto second = sampler.at(dealt_column<N>(place, i + N), y);
#pragma unroll
    for (int c = 0; c < channels; ++c) rows.plane[c][i] = narrowed({first(c), second(c)});
  }
  return rows;
}

template <class In, int... Bits>
struct PackSampler {
  In in;

  [[nodiscard]] auto at(int x, int y) const {
    constexpr PackedBits packing{Bits...};
    const unsigned long long group = packing.packed(x / packing.group_bytes(), in.size.width,
                                                    [&](int column) { return In::sample(in.pixel(column, y), 0); });
    return [byte = static_cast<Word>(group >> x % packing.group_bytes() * 8) & 0xff](int) { return byte; };
  }
};

template <class In, bool ReverseColumns, bool ReverseRows>
struct TransposeSampler {
  In in;

  [[nodiscard]] auto at(int x, int y) const {
    const Byte* const pixel =
        in.pixel(ReverseColumns ? in.size.width - 1 - y : y, ReverseRows ? in.size.height - 1 - x : x);
    return [pixel](int channel) { return In::sample(pixel, channel); };
  }
};

template <class In>
struct RemapSampler {
  In in;
  const MapEntry* map;
  int width;

  [[nodiscard]] auto at(int x, int y) const {
    const uint2 words = __ldg(reinterpret_cast<const uint2*>(map + (y * width + x)));
    MapEntry entry;
    memcpy(&entry, &words, sizeof entry);
    const Byte* const top = in.pixel(entry.x, entry.y);
    const Byte* const bottom = top + in.source.stride;  // The stride of a single row is zero.
    const int right = in.size.width > 1 ? In::channels : 0;
    return [=](int channel) -> Word {
      return entry.blend(In::sample(top, channel), In::sample(top, channel + right), In::sample(bottom, channel),
                         In::sample(bottom, channel + right));
    };
  }
};

/// Finds the median bit by bit, by counting the samples below a guess.
template <class In>
struct MedianSampler {
  In in;
  int radius;

  [[nodiscard]] auto at(int x, int y) const {
    return [this, x, y](int channel) {
      Word median = 0;
#pragma unroll 1
      for (Word bit = 1U << (In::bits - 1); bit != 0; bit >>= 1) {
        if (count_below(median | bit, x, y, channel) <= 2 * radius * (radius + 1)) median |= bit;
      }
      return median;
    };
  }

  [[nodiscard]] int count_below(Word guess, int x, int y, int channel) const {
    int count = 0;
#pragma unroll 1
    for (int column = x - radius; column <= x + radius; ++column) {
      const int from = inside(Border::repeat, column, in.size.width);
#pragma unroll 4
      for (int row = y - radius; row <= y + radius; ++row) {
        count += In::sample(in.pixel(from, inside(Border::repeat, row, in.size.height)), channel) < guess ? 1 : 0;
      }
    }
    return count;
  }
};

template <class In, bool Across>
struct SumSampler {
  In in;
  Run run;

  [[nodiscard]] auto at(int x, int y) const {
    return [this, x, y](int channel) {
      const int first = (Across ? x : y) - run.before;
      const int last = (Across ? x : y) + run.after;
      const int length = Across ? in.size.width : in.size.height;
      const auto pixel = [&](int at) { return Across ? in.pixel(at, y) : in.pixel(x, at); };
      Word sum = 0;
      if (first >= 0 && last < length) {
        const Byte* const from = pixel(first);
#pragma unroll 8
        for (int i = 0; i <= last - first; ++i) {
          sum += Across ? In::sample(from, i * In::channels + channel) : In::sample(pixel(first + i), channel);
        }
      } else {
#pragma unroll 1
        for (int at = first; at <= last; ++at) sum += In::sample(pixel(inside(Border::mirror, at, length)), channel);
      }
      return run.scaled(sum);
    };
  }
};
