// A flood, as a forest of 2×2 cells in which those whose weak pixels touch are in one tree. Cell i is node i + 1, node
// 0 stands for all strong pixels, and a parent is always below its child. Threads race, but the trees' members do not
// depend on that.

class Forest {
 public:
  explicit Forest(Word* parents) : parents_(parents) {}

  void plant(Word node, Word parent) const { parents_[node - 1] = parent; }

  /// It halves the path that it takes, so that long edges are not walked again and again.
  [[nodiscard]] Word root(Word node) const {
    for (Word parent = parent_of(node); parent != node;) {
      const Word above = parent_of(parent);
      if (above != parent) plant(node, above);
      node = parent;
      parent = above;
    }
    return node;
  }

  void join(Word a, Word b) const {
    for (a = root(a), b = root(b); a != b;) {
      const Word child = a > b ? a : b;
      b = a > b ? b : a;
      const Word found = atomicCAS(parents_ + (child - 1), child, b);
      if (found == child) return;
      a = root(found);
    }
  }

  [[nodiscard]] Word parent_of(Word node) const {
    return node == 0 ? 0 : *static_cast<const volatile Word*>(parents_ + (node - 1));
  }

 private:
  Word* parents_;
};

/// A thread's N cells that hold row `dy`. The plane is the planner's own, so its rows are aligned and padded.
/// Each round returns the cells that it knows to be strong, as the bits of their pixels.
template <int N>
class FloodCells {
 public:
  FloodCells(const Source& source, Word* parents, const Place& place, int dy)
      : source_(source), forest_(parents), size_{place.width, place.height}, x_(place.x), y_((place.y + dy) & ~1) {}

  /// Gives each cell one parent.
  [[nodiscard]] Word plant() const {
    const Bits above = bits_of_row(-1);
    const Bits top = bits_of_row(0);
    const Bits bottom = bits_of_row(1);
    const Word seeds = seeds_of(above, top, bottom);
#pragma unroll
    for (int k = 0; k < N; ++k) {
      if (((top.weak | bottom.weak) & columns_of(k)) == 0) continue;
      const Word links = links_of(k, above.weak, top.weak, bottom.weak);
      forest_.plant(node(k), (seeds & columns_of(k)) != 0 ? 0 : node(k, links != 0 ? lowest_bit(links) : own));
    }
    return 0;
  }

  /// Joins each cell to the neighbours that it could not be planted under.
  [[nodiscard]] Word join() const {
    const Bits above = bits_of_row(-1);
    const Bits top = bits_of_row(0);
    const Bits bottom = bits_of_row(1);
    const Word seeds = seeds_of(above, top, bottom);
    Word joins = 0;
#pragma unroll
    for (int k = 0; k < N; ++k) {
      const Word links = links_of(k, above.weak, top.weak, bottom.weak);
      joins |= ((seeds & columns_of(k)) != 0 ? links : links & (links - 1)) << 4 * k;
    }
    static_cast<void>(climb(top.weak | bottom.weak));
    for (; joins != 0; joins &= joins - 1) {
      const int bit = lowest_bit(joins);
      forest_.join(node(bit / 4), node(bit / 4, bit % 4));
    }
    return 0;
  }

  [[nodiscard]] Word read() const { return climb(bits_of_row(0).weak | bits_of_row(1).weak) >> 1; }

 private:
  /// A cell's neighbours are numbered row by row, so those before it are 0 to 3.
  static constexpr int own = 4;

  /// Bit 0 is the column before the thread's first, and bit 2N + 1 the one after its last.
  struct Bits {
    Word weak;
    Word strong;
  };

  static int lowest_bit(Word bits) { return 31 - __clz(bits & -bits); }
  static Word columns_of(int cell) { return 0b110U << 2 * cell; }

  [[nodiscard]] Word node(int cell, int side = own) const {
    return (y_ / 2 + side / 3 - 1) * ((size_.width + 1) / 2) + x_ / 2 + cell + side % 3;
  }

  [[nodiscard]] Bits bits_of_row(int dy) const {
    const int y = y_ + dy;
    if (y < 0 || y >= size_.height || x_ < 0 || x_ >= size_.width) return {};
    const Byte* const from = source_.data + static_cast<Word>(source_.first_row + y * source_.stride + x_);
    const auto words = *reinterpret_cast<const Words<N / 2>*>(from);
    const Word before = x_ > 0 ? from[-1] : 0;
    const Word after = x_ + 2 * N < size_.width ? from[2 * N] : 0;
    const auto gathered = [&](int bit) {
      Word bits = (before >> bit & 1) | (after >> bit & 1) << (2 * N + 1);
#pragma unroll
      for (int i = 0; i < N / 2; ++i) bits |= (words[i] >> bit & 0x01010101) * 0x10204080 >> 28 << (4 * i + 1);
      return bits & ((2U << min(size_.width - x_, 2 * N + 1)) - 1);
    };
    static_assert(weak_pixel == 1 << 0 && strong_pixel == 1 << 1);
    return {gathered(0), gathered(1)};
  }

  /// The columns in which a weak pixel touches a strong one.
  [[nodiscard]] Word seeds_of(Bits above, Bits top, Bits bottom) const {
    const auto beside = [](Word bits) { return bits | bits << 1 | bits >> 1; };
    const Word level = top.strong | bottom.strong;
    return (top.weak & beside(level | above.strong)) | (bottom.weak & beside(level | bits_of_row(2).strong));
  }

  /// A bit for each earlier neighbour that the cell touches. A corner is left out where a side leads to it.
  static Word links_of(int cell, Word above, Word top, Word bottom) {
    const Word a = above >> 2 * cell;
    const Word t = top >> 2 * cell;
    const Word either = t | bottom >> 2 * cell;
    const Word over = (t & 0b110) != 0 && (a & 0b110) != 0 ? 1 : 0;
    return (t >> 1 & a & ~(a >> 1) & ~t & 1) | over << 1 | (t & a >> 1 & ~a & 0b100) | (either >> 1 & either & 1) << 3;
  }

  /// All cells climb at once and tell their children how far they are, so a long edge takes few reads in a row.
  /// Returns the columns of those that reach node 0.
  [[nodiscard]] Word climb(Word weak) const {
    Word reached[N];
#pragma unroll
    for (int k = 0; k < N; ++k) reached[k] = (weak & columns_of(k)) != 0 ? forest_.parent_of(node(k)) : 0;
    for (bool climbed = true; climbed;) {
      climbed = false;
      Word above[N];
#pragma unroll
      for (int k = 0; k < N; ++k) above[k] = forest_.parent_of(reached[k]);
#pragma unroll
      for (int k = 0; k < N; ++k) {
        if (above[k] == reached[k]) continue;
        forest_.plant(node(k), reached[k] = above[k]);
        climbed = true;
      }
    }
    Word columns = 0;
#pragma unroll
    for (int k = 0; k < N; ++k) columns |= reached[k] == 0 ? columns_of(k) : 0;
    return columns;
  }

  Source source_;
  Forest forest_;
  Extent size_;
  int x_;
  int y_;
};

/// The row, with its weak pixels in these columns made strong.
template <int N>
Row<255, N> strengthened(const Row<255, N>& row, Word columns) {
  return row_of<255, N>([&](int i) {
    return row[i] + (row[i] & narrowed({columns >> i & weak_pixel, columns >> (i + N) & weak_pixel}));
  });
}
