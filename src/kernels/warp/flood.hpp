// A flood, as a forest in which weak pixels that touch are in one tree. Pixel i is node i + 1, node 0 stands for all
// strong pixels, and a parent is always below its child. Threads race, but the trees' members do not depend on that.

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

 private:
  [[nodiscard]] Word parent_of(Word node) const {
    return node == 0 ? 0 : *static_cast<const volatile Word*>(parents_ + (node - 1));
  }

  Word* parents_;
};

/// One round for the weak pixel at (x, y). Returns whether that is now known to be strong.
template <FloodRound Round>
bool flood_pixel(const Samples<1, 1, true>& in, const Forest& forest, int x, int y) {
  const auto node = [&](int dx, int dy) -> Word { return (y + dy) * in.size.width + x + dx + 1; };
  // Past the edge a neighbour is the pixel itself or another neighbour.
  const auto column = [&](int dx) { return inside(Border::repeat, x + dx, in.size.width) - x; };
  const auto row = [&](int dy) { return inside(Border::repeat, y + dy, in.size.height) - y; };
  if constexpr (Round == FloodRound::read) return forest.root(node(0, 0)) == 0;

  Word around[9];
#pragma unroll
  for (int i = 0; i < 9; ++i) around[i] = *in.pixel(x + column(i % 3 - 1), y + row(i / 3 - 1));
  bool touches_strong = false;
  Word weak_before = 0;
#pragma unroll
  for (int i = 0; i < 9; ++i) {
    touches_strong |= around[i] == strong_pixel;
    if (i < 4 && around[i] == weak_pixel) weak_before |= 1U << i;
  }
  if constexpr (Round == FloodRound::plant) {
    forest.plant(node(0, 0), node(0, 0));
    return touches_strong;
  } else {
    if (touches_strong) forest.join(node(0, 0), 0);
    // The pixel above touches the other three, and they are joined to it in their own turn or in its.
    if ((weak_before & 2) != 0 && y > 0) weak_before = 2;
    for (; weak_before != 0; weak_before &= weak_before - 1) {
      const int i = 31 - __clz(weak_before & -weak_before);
      forest.join(node(0, 0), node(column(i % 3 - 1), row(i / 3 - 1)));
    }
    return false;
  }
}

/// A row of the input, with the pixels that this round finds to be strong.
template <FloodRound Round, int N>
Row<255, N> flooded(const Row<255, N>& row, const Samples<1, 1, true>& in, Word* parents, const Place& place, int dy) {
  const int y = place.y + dy;
  if (y < 0 || y >= place.height || place.x < 0) return row;
  // Weak pixels are few, so each thread goes through its own. Bit i is pixel i, and bit 16 + i pixel N + i.
  Word weak = 0;
#pragma unroll
  for (int i = 0; i < N; ++i) weak |= (row[i].bits & Narrow::all(weak_pixel).bits) << i;
  Word found = 0;
  for (; weak != 0; weak &= weak - 1) {
    const int bit = 31 - __clz(weak & -weak);
    const int x = place.x + bit % 16 + bit / 16 * N;
    if (x < place.width && flood_pixel<Round>(in, Forest(parents), x, y)) found |= 1U << bit;
  }
  static_assert(weak_pixel == 1 && strong_pixel == 2);
  return row_of<255, N>([&](int i) { return row[i] + Narrow{found >> i & Narrow::all(1).bits}; });
}
