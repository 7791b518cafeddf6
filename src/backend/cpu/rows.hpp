#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "graph/graph.hpp"

/// The inner loops, compiled once for each instruction set. Each makes one row, from rows at any address.
namespace framelane::cpu {

using InRows = const std::uint8_t* const*;
using OutRows = std::uint8_t* const*;

/// The most pixels that a row function takes at once. It may run on to the end of such a block.
constexpr int block_pixels = 64;

/// A caller's words may lie at odd addresses.
template <class T>
T sample_at(const std::uint8_t* row, std::ptrdiff_t index) {
  T value = 0;
  std::memcpy(&value, row + index * static_cast<std::ptrdiff_t>(sizeof value), sizeof value);
  return value;
}

/// Of the processor's cache.
constexpr std::size_t line_bytes = 64;

/// Part of a buffer's row that is yet to be prefetched.
struct Due {
  const std::uint8_t* row = nullptr;
  std::size_t next = 0;
  std::size_t end = 0;

  void fetch_line() {
    if (next >= end) return;
    __builtin_prefetch(row + next);
    next += line_bytes;
  }
  void fetch_all() {
    for (; next < end; next += line_bytes) __builtin_prefetch(row + next);
  }
};

/// Those of single pixels are so quick that memory sets their pace.
template <class Footprint>
constexpr bool fetches_as_it_goes(const Footprint& footprint) {
  return footprint.radius_x + footprint.radius_y == 0 && footprint.down == decltype(footprint.down)::same;
}

/// What the next split, merge or such stencil fetches as it goes, a line of each for every block. Many lines at
/// once would hold the processor up.
inline constinit thread_local std::array<Due, 2> due_soon{};

/// Whether row functions move their last block back so that it ends with the row.
constexpr bool ends_exactly(int width) { return width >= block_pixels; }

/// A stencil that tells even columns from odd ones must start each block on an even one.
template <class Footprint>
constexpr bool ends_exactly(const Footprint& footprint, int width) {
  return ends_exactly(width) && (width % 2 == 0 || !footprint.sees_column_parity());
}

/// `in` has, for each input, the rows of the footprint from the top down.
using StencilRow = void (*)(const void* params, InRows in, OutRows out, int width);

constexpr int most_stencil_rows = 20;

struct StencilVariant {
  std::string_view name;
  graph::Depth from = graph::Depth::byte;
  graph::Depth to = graph::Depth::byte;
  /// The parities of the row's first pixel.
  int x = 0;
  int y = 0;
};

/// Moves samples between one interleaved row and a row for each channel. It never leaves a row, whatever the width.
using ChannelRow = void (*)(InRows in, OutRows out, int width);

constexpr int most_channels = 4;

/// From pixels of three or four bytes straight to others of three or four: 16 bytes in and out at a time.
struct Repacking {
  static constexpr int block_bytes = 16;
  static constexpr int block_pixels = 4;
  static constexpr std::uint8_t no_byte = 0x80;

  int from_bytes = 0;
  int to_bytes = 0;
  /// For each byte of a block, the one that it copies, or else `no_byte` and its constant.
  std::array<std::uint8_t, block_bytes> copies{};
  std::array<std::uint8_t, block_bytes> constants{};
};

/// It never leaves a row.
using RepackRow = void (*)(const Repacking& repacking, const std::uint8_t* in, std::uint8_t* out, int width);

/// From packed samples to words, eight at a time.
struct Unpacking {
  static constexpr int block_pixels = 8;

  /// For each pixel, the two bytes of the block that hold a part of it, and what moves that part to their top.
  struct Part {
    std::array<std::uint8_t, 2 * block_pixels> bytes;
    std::array<std::uint16_t, block_pixels> factors;
  };

  /// Of a pixel, and so the bytes of a block.
  int bits = 0;
  Part high{};
  Part low{};
};

/// Neither leaves a row.
using UnpackRow = void (*)(const Unpacking& table, const std::uint8_t* in, int in_bytes, std::uint8_t* out, int width);
using ReverseRow = void (*)(const std::uint8_t* in, int pixel_bytes, std::uint8_t* out, int width);

/// Columns of pixels, which become rows.
struct Transposing {
  /// The most bytes that are written past each of those rows.
  static constexpr int overrun = 32;

  PlaneView in;
  Size size;
  /// How many pixels of each row may be read, which may be more than are needed.
  int readable = 0;
  PlaneView out;
};

using TransposeBand = void (*)(const Transposing& band);

using RemapRow = void (*)(PlaneView in, Size size, const kernels::MapEntry* entries, std::uint8_t* out, int width);

/// What each byte becomes.
using Curve = std::array<std::uint8_t, 256>;
using CurveRow = void (*)(const Curve& curve, const std::uint8_t* in, std::uint8_t* out, int width);

/// It never leaves the row. The sum of the widest row of words fits.
using SumRow = std::uint32_t (*)(const std::uint8_t* in, int width);

/// The sums of a window of rows, which have twice the samples' bits, as it moves on by a row.
struct Slide {
  const std::uint8_t* sums;
  const std::uint8_t* entering;
  const std::uint8_t* leaving;
  /// It may be `sums`.
  std::uint8_t* new_sums;
  /// Made only of words.
  std::uint8_t* means;
};

/// It never leaves a row.
using SlideRow = void (*)(const Slide& rows, kernels::Run run, int width);

/// Part of a row of interleaved words, from the first that its first mean takes.
struct alignas(line_bytes) MeanChunk {
  static constexpr int most_pixels = 1024;
  /// Zeros come before the words: sixteen pixels' worth.
  static constexpr int lead = 16 * most_channels;
  static constexpr int samples = lead + (most_pixels + 256) * most_channels + block_pixels;

  std::array<std::uint16_t, samples> words;
};

using MeanRow = void (*)(const MeanChunk& chunk, kernels::Run run, int channels, std::uint8_t* out, int outputs);

/// A tally says for each level how many bytes of a column are at or below it.
constexpr int tally_bytes = 256;

/// The extreme of several rows.
using FoldRow = void (*)(InRows in, std::uint8_t* out, int width);

constexpr int most_fold_taps = 9;

/// Between a mask's bytes and its bits, the lowest first. Unpacking never writes past the row.
using PackingRow = void (*)(const std::uint8_t* in, std::uint8_t* out, int width);

struct MaskRows {
  PackingRow pack;
  PackingRow unpack;
  /// The extreme of one packed row at several offsets, and of several packed rows.
  void (*across)(const std::uint8_t* in, const int* offsets, int taps, std::uint8_t* out, int width);
  void (*down)(InRows in, int taps, std::uint8_t* out, int width);
};

/// A gather along a row, laid out so that one vector fetches two neighbouring taps for each of its outputs.
struct ColumnTaps {
  static constexpr int block_bytes = 16;
  static constexpr int block_outputs = 4;

  /// The number of outputs, rounded up to whole blocks of pixels.
  std::size_t width = 0;
  int pairs = 0;
  /// Whether the first pairs of every four outputs lie within 16 bytes, so that one load fetches them.
  bool dense = false;
  /// Where each output's taps start, in bytes.
  std::vector<std::int32_t> starts;
  /// Four for each output: the bytes of its block that make its pair as two words. 0x80 gives zero.
  std::vector<std::uint8_t> shuffles;
  /// Runs of `width`. A quick pair has one run of two 16-bit weights, and a fine pair a run for each tap.
  std::vector<std::uint32_t> weights;
  /// The outputs from `steady_first` up to `steady_end` have the same weights, each one input further on, as in a blur.
  /// Both are whole numbers of half blocks.
  int steady_first = 0;
  int steady_end = 0;
};

/// A gather of single taps along a row. Each piece shuffles 16 bytes, and overwrites what the last had to spare.
struct Pick {
  std::int32_t from = 0;
  std::int32_t to = 0;
  std::array<std::uint8_t, ColumnTaps::block_bytes> order{};
};

using PickRow = void (*)(std::span<const Pick> pieces, const std::uint8_t* in, std::uint8_t* out);

/// `quick` leaves 16 bits a pixel for the pass down, and `fine` 32.
enum class Weighing : std::uint8_t { quick, fine };

/// Reads up to a block of bytes past the last tap.
using AcrossRow = void (*)(const ColumnTaps& taps, const std::uint8_t* in, std::uint8_t* out, int width);

/// Rows in rotation: row y takes the place of row y - count. A caller's plane is a ring that never wraps.
class Ring {
 public:
  Ring() = default;
  Ring(std::uint8_t* data, std::ptrdiff_t stride, int count)
      : data_(data), stride_(stride), count_(count), reciprocal_((std::int64_t{1} << 32) / count + 1) {}

  [[nodiscard]] std::uint8_t* row(int y) const {
    // This is y % count for as many rows as a plane can have, without a division for every tap of every row.
    return data_ + (y - (y * reciprocal_ >> 32) * count_) * stride_;
  }

  /// The same rows from a later byte on.
  [[nodiscard]] Ring from(std::ptrdiff_t byte) const {
    Ring later = *this;
    later.data_ += byte;
    return later;
  }

  /// The next row, which is quicker to find.
  [[nodiscard]] const std::uint8_t* after(const std::uint8_t* row) const {
    return row == data_ + (count_ - 1) * stride_ ? data_ : row + stride_;
  }

 private:
  std::uint8_t* data_ = nullptr;
  std::ptrdiff_t stride_ = 0;
  std::int64_t count_ = 1;
  std::int64_t reciprocal_ = 0;
};

/// Weighs `count` rows from row `first` on, which a pass across has made or which hold samples.
using DownRow = void (*)(const Ring& in, int first, const int* weights, int count, std::uint8_t* out, int width);

/// The row functions of one instruction set. Those with variants are found by a call.
struct RowFunctions {
  /// Such as `AVX2`.
  const char* target;
  StencilRow (*stencil)(const StencilVariant& variant);
  ChannelRow (*split)(graph::Depth depth, int channels);
  ChannelRow (*merge)(graph::Depth depth, int channels);
  RepackRow repack;
  UnpackRow unpack;
  ReverseRow reverse;
  TransposeBand (*transpose)(int pixel_bytes);
  FoldRow (*fold)(graph::Depth depth, graph::Extreme extreme, int taps);
  MaskRows (*mask)(graph::Extreme extreme);
  AcrossRow (*across)(graph::Depth depth, Weighing weighing, bool dense);
  PickRow pick;
  DownRow (*down)(graph::Depth depth, Weighing weighing, bool of_samples);
  CurveRow curve;
  SumRow (*sum)(graph::Depth depth);
  /// For pixels of three or four bytes, in rows of two or more.
  RemapRow (*remap)(int channels);
  SlideRow (*slide)(graph::Depth from);
  MeanRow (*mean)(graph::Depth to);
  /// Moves each column's tally on by a row. `leaving` may be null.
  void (*slide_tallies)(const std::uint8_t* entering, const std::uint8_t* leaving, std::uint8_t* tallies, int width);
  /// Of one channel, with the edge repeated.
  void (*medians)(const std::uint8_t* tallies, int radius, int channels, std::uint8_t* out, int width);
};

/// Those of the best instruction set that this processor has.
[[nodiscard]] RowFunctions row_functions();

}  // namespace framelane::cpu
