#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "framelane/format.hpp"

namespace framelane {

enum class Model : std::uint8_t { gray, rgb, yuv, bayer };

/// What a sample is. All but counts are results that no step takes.
enum class Numbers : std::uint8_t { counts, signed_counts, floats };

/// How samples of 10 or 12 bits share bytes: as one stream of bits, or with whole high bytes as two standards have it.
enum class Packing : std::uint8_t { none, stream, gige, mipi };

/// Where one channel's samples lie: every `step`th sample of a memory plane's rows, from sample `offset` on.
struct ChannelLayout {
  int plane = 0;
  int offset = 0;
  int step = 1;
};

/// What a format means.
struct Layout {
  std::string_view name;
  Model model = Model::gray;
  int bits = 8;
  /// In the model's order (R G B, or Y U V), and then alpha or a byte of padding.
  std::vector<ChannelLayout> channels{};
  bool has_alpha = false;
  /// Whether chroma has half the width, and half the height, rounded up.
  bool half_width = false;
  bool half_height = false;
  /// How far the value is shifted up in its word.
  int shift = 0;
  /// The column and row of red in a mosaic's top-left 2×2 cells.
  int red_x = 0;
  int red_y = 0;
  Packing packing = Packing::none;
  Numbers numbers = Numbers::counts;

  /// Of a sample that is not packed.
  [[nodiscard]] int sample_bytes() const { return (bits + 7) / 8; }
  [[nodiscard]] Size channel_size(std::size_t channel, Size frame) const;
};

[[nodiscard]] const Layout& layout_of(Format format);
/// For nv12 and p010le, the format with the same samples and a plane for each channel. Any other is itself.
[[nodiscard]] Format planar(Format format);

/// For a packed format, the one with the same samples in words. Any other is itself.
[[nodiscard]] Format unpacked(Format format);

/// The stride of each plane, in proportion to the first one's. Zero means no padding.
[[nodiscard]] std::array<std::ptrdiff_t, 3> plane_strides(const FrameType& type, std::ptrdiff_t first);

/// The colour with nothing left unspecified.
[[nodiscard]] Colour resolved(Colour colour, Size size);

/// Throws a UsageError that names the limit, for a size that is empty or past one.
void check_size(std::int64_t width, std::int64_t height);

}  // namespace framelane
