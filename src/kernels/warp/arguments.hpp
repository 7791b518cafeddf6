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

/// Two neighbouring outputs' share of a quick gather: two taps each.
struct alignas(16) TapPairs {
  /// Two 16-bit weights.
  unsigned weights[2];
  /// Bits 16 up are the word of the source row at which a window of 8 bytes starts, and the nibbles below choose
  /// the taps from it. Outputs that share a window have all four nibbles in the first entry. Pixels of three bytes
  /// share none, and bits 8 to 15 say how many bits further their window starts.
  unsigned window[2];
};

/// Entry `(pair * entries_a_thread + i) * threads + thread`, so that a warp reads neighbouring entries.
struct PairTable {
  const TapPairs* entries;
  int threads;
  int pairs;
};

/// A count for each level, followed by the number of blocks that have finished. All are zero between frames.
struct Histogram {
  unsigned* counts;
  int* level;
};

constexpr int warp_size = 32;
/// At the kernel's own scale. Planes of half or twice the width have 4 or 16.
constexpr int thread_columns = 8;
/// A store that is not aligned passes through this much shared memory at most, for each thread of its warp.
constexpr int most_staged_bytes = 32;
constexpr int staging_slack = 16;

/// From the kernel's own scale to that of a plane of half (-1) or twice (1) the size.
constexpr int scaled(int value, int scale) { return scale < 0 ? value >> 1 : scale > 0 ? value * 2 : value; }
