// What the JPEG kernel and the host agree on. The host compiles this header too.

constexpr int jpeg_warps = 4;
constexpr int jpeg_threads = jpeg_warps * warp_size;
/// An 8×8 block has a DC code of 22 bits at most, and 63 AC codes of 26.
constexpr int most_block_words = 52;
/// Restart intervals whose sizes are added up for those after them.
constexpr int intervals_in_a_group = 32;

/// How a block of threads covers one restart interval. A lane takes 8 columns, and the lanes of one or more spans
/// follow the MCUs from each row of them into the next.
struct JpegShape {
  /// Luma blocks in an MCU.
  int across;
  int down;
  int components;
  /// 1 if a warp's outer lanes only compute the columns beside the others'.
  int halo;

  [[nodiscard]] constexpr int mcu_blocks() const { return across * down + components - 1; }
  [[nodiscard]] constexpr int span_lanes() const { return warp_size - 2 * halo; }
  /// As many as leave a thread for each 8×8 block.
  [[nodiscard]] constexpr int spans() const { return jpeg_warps * across / mcu_blocks(); }
  [[nodiscard]] constexpr int strip_rows() const { return spans() * down * 8 / jpeg_warps; }
  [[nodiscard]] constexpr int mcus() const { return spans() * span_lanes() / across; }
  [[nodiscard]] constexpr int most_blocks() const { return spans() * warp_size / across * mcu_blocks(); }

  [[nodiscard]] constexpr int mcus_across(int width) const { return (width + 8 * across - 1) / (8 * across); }
  [[nodiscard]] constexpr int all_mcus(Extent size) const {
    return mcus_across(size.width) * ((size.height + 8 * down - 1) / (8 * down));
  }
  [[nodiscard]] constexpr int intervals(Extent size) const { return (all_mcus(size) + mcus() - 1) / mcus(); }
};

constexpr int end_of_block = 0;
constexpr int sixteen_zeros = 0xf0;
constexpr int first_dc_symbol = 256;

struct alignas(16) ComponentTables {
  /// In zigzag order: what turns a coefficient from `scaled_dct` into its level.
  float factors[64];
  /// For each AC symbol, and then each DC one: its code followed by room for the value's bits, shifted up by 5, and
  /// the length of both.
  unsigned codes[first_dc_symbol + 16];
  /// All the bits of a run of zeros and the level after it, by the low four bits of that level's exponent as a float.
  unsigned char run_lengths[63][16];
};

struct JpegTables {
  ComponentTables luma_and_chroma[2];
};

template <int Blocks>
struct JpegShared {
  JpegTables tables;
  /// The samples first, and then the interval's bits.
  alignas(16) unsigned words[Blocks * most_block_words + 1];
  /// Each block's levels and whether it is a dummy, and then the bytes to write. The width keeps banks apart.
  alignas(16) short levels[Blocks][66];
  int warp_totals[2][jpeg_warps];
  int interval;
  int last_to_finish;
  unsigned long long offset;
};

/// How intervals learn where they start. All is zero between frames.
struct JpegLedger {
  /// The intervals that have been started, and that have learnt their place.
  unsigned* counters;
  unsigned* sizes;
  /// For each group, how many sizes have been added, shifted up by 32, and their sum.
  unsigned long long* groups;
};

/// The file goes to the host's memory as far as that reaches, and on in the device's.
struct JpegFile {
  /// With a word to spare.
  const unsigned* header;
  int header_bytes;
  unsigned char* host;
  unsigned char* spill;
  unsigned long long* size;
  unsigned long long capacity;
};

/// Where the i-th coefficient of the zigzag lies in a block's rows.
constexpr int zigzag(int i) {
  const int from_corner = i < 32 ? i : 63 - i;
  int diagonal = 0;
  while ((diagonal + 1) * (diagonal + 2) / 2 <= from_corner) ++diagonal;
  const int along = from_corner - diagonal * (diagonal + 1) / 2;
  const int row = diagonal % 2 == 1 ? along : diagonal - along;
  const int at = 8 * row + diagonal - row;
  return i < 32 ? at : 63 - at;
}
