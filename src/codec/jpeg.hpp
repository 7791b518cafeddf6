#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "framelane/frame.hpp"

/// Baseline JPEG files with the standard tables, from grey or from planar full-range BT.601.
namespace framelane::codec {

/// By libjpeg-turbo, from host memory.
[[nodiscard]] std::vector<std::uint8_t> compress_jpeg(const View& frame, int quality);

/// What a file's header says. Chroma that is sampled in any rarer way counts as 4:4:4. Throws a UsageError for bytes
/// that have no such header.
[[nodiscard]] FrameType jpeg_type(std::span<const std::uint8_t> file);

/// Into a host frame of rgb24 that has the file's size.
void decompress_jpeg(std::span<const std::uint8_t> file, const View& rgb);

/// No file of such a frame is longer, whatever its pixels, quality and restart interval.
[[nodiscard]] std::size_t most_jpeg_bytes(const FrameType& type);

/// Says in a file's header how wide a pixel is for its height.
void set_jpeg_aspect(std::span<std::uint8_t> file, int width, int height);

/// What another encoder needs to make the scan of such a file. Each pair is luma's and then chroma's.
struct JpegCoding {
  struct Code {
    unsigned bits = 0;
    int length = 0;
  };
  using Codes = std::array<Code, 256>;

  /// In zigzag order.
  std::array<std::array<int, 64>, 2> steps{};
  std::array<Codes, 2> dc{};
  std::array<Codes, 2> ac{};
  /// All that comes before the scan's first byte.
  std::vector<std::uint8_t> header;
};

/// For a scan with a restart marker after every `interval` MCUs.
[[nodiscard]] JpegCoding jpeg_coding(const FrameType& type, int quality, int interval);

}  // namespace framelane::codec
