// From memory into registers. Borders cost nothing here: a thread at an edge reads the nearest whole window of
// pixels, and the byte permutation that every thread needs anyway puts them where the border says.

/// Reads words at any offset, and no byte outside the buffer.
template <bool Aligned>
class Reader {
 public:
  explicit Reader(const Source& source) : source_(source) {
    if constexpr (!Aligned) {
      if (source.begin != 0) head_ = partial_word(0);
      if (source.end % 4 != 0) tail_ = partial_word(source.end & ~3);
    }
  }

  [[nodiscard]] int row(int y) const { return source_.first_row + y * source_.stride; }

  /// If Aligned, the words must be inside the buffer, and aligned as Vector is.
  template <int Count, class Vector = Words<Count>>
  [[nodiscard]] Words<Count> words(int offset) const {
    Words<Count> result;
    if constexpr (Aligned) {
      constexpr int each = sizeof(Vector) / sizeof(Word);
      const auto* vectors = reinterpret_cast<const Vector*>(source_.data + static_cast<Word>(offset));
#pragma unroll
      for (int i = 0; i < Count / each; ++i) {
        const Vector vector = vectors[i];
#pragma unroll
        for (int j = 0; j < each; ++j) result[i * each + j] = vector[j];
      }
    } else {
      const int start = offset & ~3;
      const auto* from = reinterpret_cast<const Word*>(source_.data + static_cast<Word>(start));
      const int room = source_.end - start;
      Word previous = start < source_.begin ? head_ : tail_;
      if (start >= source_.begin && room >= 4) previous = from[0];
#pragma unroll
      for (int i = 1; i <= Count; ++i) {
        const Word next = room < 4 * i + 4 ? tail_ : from[i];
        result[i - 1] = __funnelshift_r(previous, next, static_cast<Word>(offset) * 8);
        previous = next;
      }
    }
    return result;
  }

 private:
  [[nodiscard]] Word partial_word(int start) const {
    Word word = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (start + i >= source_.begin && start + i < source_.end) word |= Word{source_.data[start + i]} << 8 * i;
    }
    return word;
  }

  Source source_;
  Word head_ = 0;
  Word tail_ = 0;
};

/// The window of 2N pixels that a thread reads from each row.
template <int N, Border Edge>
struct Columns {
  static constexpr int pixels = 2 * N;
  static_assert(N == 2 || N == 4);

  int start;
  /// Nibble i says which pixel of the window is the thread's pixel i.
  Word order = 0;

  Columns(int first, Word pixel_order) : start(first), order(pixel_order) {}

  explicit Columns(const Place& place) {
    if constexpr (Edge == Border::none) {
      start = place.x >= 0 && place.x < place.width ? place.x : 0;
    } else if (place.width >= pixels) {
      start = max(0, min(place.x, place.width - pixels));
      constexpr auto before = static_cast<Word>(nibbles(-pixels));
      constexpr unsigned long long onwards = nibbles(0);
      // A mirror matters only near the edge, but a repeated pixel however far past it.
      const int past = min(place.x - start, Edge == Border::repeat ? pixels : 15);
      order = place.x < 0 ? before : static_cast<Word>(onwards >> 4 * past);
    } else {
      start = 0;
#pragma unroll 1
      for (int i = 0; i < pixels; ++i) order |= inside(Edge, place.x + i, place.width) << 4 * i;
    }
  }

  /// The pixels of a row one window wide, from column `from` on.
  static constexpr unsigned long long nibbles(int from) {
    unsigned long long all = 0;
    for (int i = 15; i >= 0; --i) all = all << 4 | inside(Edge, from + i, pixels);
    return all;
  }
};

template <int PixelBytes, bool Aligned, int N, Border Edge>
auto fetch(const Reader<Aligned>& reader, const Columns<N, Edge>& columns, const Place& place, int dy) {
  const int y = inside(Edge, place.y + dy, place.height);
  return reader.template words<N * PixelBytes / 2>(reader.row(y) + columns.start * PixelBytes);
}

/// The four bytes at `first`, `first + Step` and so on.
template <int Step, int Count>
Word spaced_bytes(const Words<Count>& words, int first) {
  if constexpr (Step == 1) return words[first / 4];
  const auto pair = [&](int at) {
    return __byte_perm(words[at / 4], words[(at + Step) / 4], at % 4 | (4 + (at + Step) % 4) << 4);
  };
  return halves(pair(first), 0, pair(first + 2 * Step), 0);
}

/// One byte of each pixel, with the border applied.
template <int First, int Step, int Count, int N, Border Edge>
Row<255, N> bordered_bytes(const Words<Count>& words, const Columns<N, Edge>& columns) {
  const Word low = spaced_bytes<Step>(words, First);
  if constexpr (N == 2) {
    const Word bytes = __byte_perm(low, 0, columns.order);
    return {{low_bytes(bytes), high_bytes(bytes)}};
  } else {
    const Word high = spaced_bytes<Step>(words, First + 4 * Step);
    const Word front = __byte_perm(low, high, __byte_perm(columns.order, 0, 0x4420));
    const Word back = __byte_perm(low, high, __byte_perm(columns.order, 0, 0x4431));
    return {{low_bytes(front), high_bytes(front), low_bytes(back), high_bytes(back)}};
  }
}

/// The channel that starts at byte First of each pixel.
template <int Top, int First, int Count, int N, Border Edge>
Row<Top, N> channel(const Words<Count>& words, const Columns<N, Edge>& columns) {
  constexpr int step = 2 * Count / N;
  if constexpr (Edge == Border::none) {
    return row_of<Top, N>([&](int i) {
      const int near = First + i * step;
      const int far = near + N * step;
      const Word both = halves(words[near / 4], near / 2 % 2, words[far / 4], far / 2 % 2);
      return Top > 255 ? Narrow{both} : near % 2 == 0 ? low_bytes(both) : high_bytes(both);
    });
  } else if constexpr (Top == 255) {
    return bordered_bytes<First, step>(words, columns);
  } else {
    const auto low = bordered_bytes<First, step>(words, columns);
    const auto high = bordered_bytes<First + 1, step>(words, columns);
    return row_of<Top, N>([&](int i) { return low[i] + high[i] * 256; });
  }
}

template <int Top, int N>
Row<Top, N> filled(int value) {
  return row_of<Top, N>([&](int) { return Narrow::all(value); });
}
