/// A plane's rows in shared memory, as the registers that held them: how one phase hands a plane to later ones.
template <int Top, int N>
class Tile {
 public:
  explicit Tile(Word* memory) : rows_(reinterpret_cast<Words<N>*>(memory)) {}

  void put(int y, const Row<Top, N>& row) const {
    Words<N> words;
#pragma unroll
    for (int i = 0; i < N; ++i) words[i] = row[i].bits;
    rows_[y * warp_size + lane()] = words;
  }

  [[nodiscard]] Row<Top, N> get(int y) const {
    const Words<N> words = rows_[y * warp_size + lane()];
    return row_of<Top, N>([&](int i) { return Narrow{words[i]}; });
  }

  [[nodiscard]] unsigned short& pixel(Word x, int y) const {
    return reinterpret_cast<unsigned short*>(rows_ + y * warp_size)[x - x % (2 * N) + x % N * 2 + x / N % 2];
  }

  /// Fills in the pixels just outside the plane. The whole block calls it, once all rows are there.
  template <Border Edge, int Radius>
  void extend(const Place& corner, int rows) const {
    const bool at_side = corner.x < 0 || corner.x + columns > corner.width;
    const bool at_end = corner.y < 0 || corner.y + rows > corner.height;
    if (!at_side && !at_end) return;
    const auto outside = [](int i, int size) { return i < Radius ? i - Radius : size + i - Radius; };
    for (int i = thread_in_block(); at_side && i < 2 * Radius * rows; i += threads_in_block()) {
      copy_inside<Edge>(corner, rows, outside(i % (2 * Radius), corner.width), corner.y + i / (2 * Radius));
    }
    for (int i = thread_in_block(); at_end && i < 2 * Radius * columns; i += threads_in_block()) {
      const int x = corner.x + i % columns;
      if (x >= 0 && x < corner.width) copy_inside<Edge>(corner, rows, x, outside(i / columns, corner.height));
    }
    __syncthreads();
  }

 private:
  static constexpr int columns = warp_size * 2 * N;

  template <Border Edge>
  void copy_inside(const Place& corner, int rows, int x, int y) const {
    const auto holds = [&](int column, int row) {
      return column >= corner.x && column < corner.x + columns && row >= corner.y && row < corner.y + rows;
    };
    const int from_x = inside(Edge, x, corner.width);
    const int from_y = inside(Edge, y, corner.height);
    if (!holds(x, y) || !holds(from_x, from_y)) return;
    pixel(x - corner.x, y - corner.y) = pixel(from_x - corner.x, from_y - corner.y);
  }

  Words<N>* rows_;
};
