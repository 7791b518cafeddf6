// Which pixels a thread works on. A block owns a tile of the output, and in each phase a warp takes a strip of it.
// Coordinates are in the kernel's own scale, at which a thread has 8 columns, until they are scaled to a plane's.

/// A thread's position in one plane.
struct Place {
  int x;
  int y;
  int width;
  int height;
  /// The pixels that this block, and no other, hands on. Its other threads and rows only compute halos.
  int owned_left;
  int owned_right;
  int owned_top;
  int owned_bottom;

  [[nodiscard]] bool owns_row(int dy) const { return y + dy >= owned_top && y + dy < owned_bottom; }
  [[nodiscard]] bool owns_columns() const { return x >= owned_left && x < owned_right; }

  /// These two are for reading, and own nothing. The first is the same position in a plane that lies inside this one.
  [[nodiscard]] Place inset(Extent margin, Extent size) const {
    return {x - margin.width, y - margin.height, size.width, size.height};
  }
  [[nodiscard]] Place upside_down() const { return {x, height - 1 - y, width, height}; }
};

struct Strip {
  int x;
  int y;
  int left;
  int right;
  int top;
  int bottom;

  template <int ScaleX, int ScaleY>
  [[nodiscard]] Place in(Extent plane) const {
    return {scaled(x, ScaleX),    scaled(y, ScaleY),
            plane.width,          plane.height,
            scaled(left, ScaleX), min(scaled(right, ScaleX), plane.width),
            scaled(top, ScaleY),  min(scaled(bottom, ScaleY), plane.height)};
  }
};

// The remainder changes nothing, but tells the compiler the range.
inline int lane() { return static_cast<int>(threadIdx.x % warp_size); }
inline int thread_in_block() { return static_cast<int>(threadIdx.y * warp_size + threadIdx.x); }
inline int threads_in_block() { return static_cast<int>(blockDim.y * warp_size); }

/// The first and last lanes of each warp compute the columns that the others need beside them.
template <int StripRows, int LeftLanes, int RightLanes>
class Block {
 public:
  // The shuffle tells the compiler that a warp stays together, so that row addresses are computed once for it.
  explicit Block(int rows) : rows_(rows), warp_(__shfl_sync(whole_warp, static_cast<int>(threadIdx.y), 0)) {}

  [[nodiscard]] int warp() const { return warp_; }
  /// The first row of this warp's strip, counted from the first row of the phase.
  [[nodiscard]] int strip_offset() const { return warp_ * StripRows; }

  /// Whether this warp has a strip in a phase that computes `halo` more rows than the block owns.
  [[nodiscard]] bool works(int halo) const { return strip_offset() < rows_ + halo; }

  [[nodiscard]] Strip strip(int rows_above) const { return at(lane(), strip_offset() - rows_above); }
  /// The position of the first thread of the first warp.
  [[nodiscard]] Strip corner(int rows_above) const { return at(0, -rows_above); }

 private:
  [[nodiscard]] Strip at(int thread, int row) const {
    constexpr int columns = (warp_size - LeftLanes - RightLanes) * thread_columns;
    const int left = static_cast<int>(blockIdx.x) * columns;
    const int top = static_cast<int>(blockIdx.y) * rows_;
    return {left + (thread - LeftLanes) * thread_columns, top + row, left, left + columns, top, top + rows_};
  }

  int rows_;
  int warp_;
};

/// From sm_90 on a kernel may start before the one ahead of it has ended, so it waits here for that one's results.
/// With `make_way` the kernel after this one may take each place on the GPU as soon as it is free.
inline void await_earlier_kernels([[maybe_unused]] bool make_way) {
#if __CUDA_ARCH__ >= 900
  if (make_way) asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

inline Word* shared_words(int offset) {
  extern __shared__ uint4 shared_memory[];
  return reinterpret_cast<Word*>(shared_memory) + offset;
}
