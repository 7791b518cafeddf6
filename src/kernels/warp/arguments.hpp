// What the host hands to a kernel. The host compiles this header too.

struct Extent {
  int width;
  int height;
};

/// A buffer to read. `data` is the multiple of 4 at or just below its lowest address, and offsets count from there.
struct Source {
  const unsigned char* data;
  int stride;
  int first_row;
  int begin;
  int end;
};

struct Destination {
  unsigned char* first_row;
  int stride;
};

/// One axis of a gather, as in `graph::Taps`.
struct TapTable {
  const int* first;
  const int* weights;
  int count;
};

/// Two taps of one output of a quick gather.
struct alignas(8) TapPair {
  /// 16 signed bits each.
  unsigned weights;
  /// Bits 16 up are the word of the source row at which a window of 8 bytes starts, and the two lowest nibbles choose
  /// the taps from it. Where outputs share a window, an even one has the next one's nibbles too. Pixels of three
  /// bytes share none, and bits 8 to 15 say how many bits further their window starts.
  unsigned window;
};

/// The entries for each pair of taps follow each other, in the order that puts a warp's side by side.
struct PairTable {
  const TapPair* entries;
  /// A whole number of threads' worth.
  int outputs;
  int pairs;

  [[nodiscard]] constexpr int index(int pair, int x, int thread_pixels, int sharing) const {
    const int thread = x / thread_pixels;
    return pair * outputs + (sharing == 1 ? x : (x - thread * thread_pixels) * (outputs / thread_pixels) + thread);
  }
};

constexpr int warp_size = 32;
/// At the kernel's own scale. Planes of half or twice the width have 4 or 16.
constexpr int thread_columns = 8;
/// A store that is not aligned passes through this much shared memory at most, for each thread of its warp.
constexpr int most_staged_bytes = 32;
constexpr int staging_slack = 16;

/// From the kernel's own scale to that of a plane of half (-1) or twice (1) the size.
constexpr int scaled(int value, int scale) { return scale < 0 ? value >> 1 : scale > 0 ? value * 2 : value; }
