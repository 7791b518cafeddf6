#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/api.hpp"

namespace framelane {

/// How pixels lie in memory. The names are FFmpeg's. Samples of more than 8 bits are little-endian words with the
/// value in the low bits, except in p010le. A Bayer name reads the top-left 2×2 cells in order.
///
/// Packed samples come in groups, four of 10 bits in five bytes or two of 12 in three, and a row is whole groups.
/// `p` is GenICam's packing, `packed` GigE Vision's, and `mipi` that of MIPI CSI-2 and V4L2.
///
/// The last six are only results: signed 16-bit gradients, and floats of 16 or 32 bits in planes of R, G and B.
enum class Format : std::uint8_t {
  // clang-format off
  gray, gray10, gray12, gray14, gray16le,
  rgb24, bgr24, rgb0, bgr0, rgba, bgra, gbrp, rgb48le, rgba64le,
  nv12, yuv420p, yuv422p, yuv444p, yuyv422, uyvy422, p010le, yuv420p10le, yuv422p10le, yuv444p10le,
  bayer_rggb8, bayer_grbg8, bayer_gbrg8, bayer_bggr8,
  bayer_rggb10, bayer_grbg10, bayer_gbrg10, bayer_bggr10,
  bayer_rggb12, bayer_grbg12, bayer_gbrg12, bayer_bggr12,
  bayer_rggb14, bayer_grbg14, bayer_gbrg14, bayer_bggr14,
  bayer_rggb16, bayer_grbg16, bayer_gbrg16, bayer_bggr16,
  gray10p, bayer_rggb10p, bayer_grbg10p, bayer_gbrg10p, bayer_bggr10p,
  gray12p, bayer_rggb12p, bayer_grbg12p, bayer_gbrg12p, bayer_bggr12p,
  gray12packed, bayer_rggb12packed, bayer_grbg12packed, bayer_gbrg12packed, bayer_bggr12packed,
  gray10mipi, bayer_rggb10mipi, bayer_grbg10mipi, bayer_gbrg10mipi, bayer_bggr10mipi,
  gray12mipi, bayer_rggb12mipi, bayer_grbg12mipi, bayer_gbrg12mipi, bayer_bggr12mipi,
  grays16, rgbs16, grayf16, rgbpf16, grayf32, rgbpf32,
  // clang-format on
};

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

inline constexpr int max_side = 32768;
inline constexpr std::int64_t max_pixels = 250'000'000;

/// Unspecified means BT.2020 for HDR, and otherwise BT.709 above 576 rows and BT.601 up to there.
enum class Matrix : std::uint8_t { unspecified, bt601, bt709, bt2020 };
/// Unspecified means limited.
enum class Range : std::uint8_t { unspecified, limited, full };
/// Where a subsampled chroma sample sits among the luma samples that it covers.
enum class Siting : std::uint8_t { left, centre, top_left };
/// How samples stand for light. PQ and HLG are the two kinds of HDR in BT.2100, and imply its primaries.
enum class Transfer : std::uint8_t { sdr, pq, hlg };

/// What the samples of a YUV format mean. Grey, RGB and Bayer samples are always full range and SDR, and ignore this.
struct Colour {
  Matrix matrix = Matrix::unspecified;
  Range range = Range::unspecified;
  Siting siting = Siting::left;
  Transfer transfer = Transfer::sdr;

  bool operator==(const Colour&) const = default;
};

/// All that describes a frame but its pixels.
struct FrameType {
  Format format = Format::gray;
  Size size{};
  Colour colour{};

  bool operator==(const FrameType&) const = default;
};

/// The extent of one memory plane, without padding.
struct PlaneShape {
  std::size_t row_bytes = 0;
  int rows = 0;

  bool operator==(const PlaneShape&) const = default;
};

/// Those that an input can have.
[[nodiscard]] FRAMELANE_API std::vector<Format> formats();
[[nodiscard]] FRAMELANE_API std::string_view name(Format format);
/// Such as `1920x1080 nv12`.
[[nodiscard]] FRAMELANE_API std::string name(const FrameType& type);
/// Also takes GenICam's names. Throws a UsageError that offers the nearest name.
[[nodiscard]] FRAMELANE_API Format parse_format(std::string_view text);
/// Reads `WxH`. Throws a UsageError for anything else, and for a size past the limits.
[[nodiscard]] FRAMELANE_API Size parse_size(std::string_view text);

[[nodiscard]] FRAMELANE_API int plane_count(Format format);
[[nodiscard]] FRAMELANE_API PlaneShape plane_shape(const FrameType& type, int plane);
/// The bytes of a frame whose rows and planes follow each other with no padding.
[[nodiscard]] FRAMELANE_API std::size_t packed_bytes(const FrameType& type);

}  // namespace framelane
