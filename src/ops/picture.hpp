#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "image/layout.hpp"
#include "ops/builder.hpp"

namespace framelane::ops {

constexpr int peak_of(int bits) { return (1 << bits) - 1; }
constexpr Depth depth_of(int bits) { return bits > 8 ? Depth::word : Depth::byte; }

/// Whether chroma has half the width, and half the height, rounded up.
struct Subsampling {
  bool across = false;
  bool down = false;

  bool operator==(const Subsampling&) const = default;
};

/// What a picture's samples mean, wherever they may lie in memory.
struct Encoding {
  Model model = Model::gray;
  int bits = 8;
  bool has_alpha = false;
  /// These two are YUV's alone, and leave nothing unspecified there.
  Subsampling subsampling{};
  Colour colour{};
  /// The column and row of red in a mosaic's top-left 2×2 cells.
  int red_x = 0;
  int red_y = 0;
  Numbers numbers = Numbers::counts;

  [[nodiscard]] static Encoding of(const FrameType& type);

  bool operator==(const Encoding&) const = default;
};

struct List;
struct Origin;

/// A value of the language: the planes that a step hands to the next.
struct Picture {
  Encoding encoding;
  Size size;
  /// Grey, a mosaic, R G B or Y U V. A float of 32 bits is two words, so its planes are twice as wide.
  Planes planes;
  std::optional<PlaneId> alpha{};
  /// The format that it had last, which it keeps where that can hold it.
  Format preferred = Format::gray;
  /// A packed format is kept only while the picture is this plane, which was loaded from it or converted to it.
  std::optional<PlaneId> packable{};
  /// Set by a conversion or an enlargement, for the very next step to see.
  std::shared_ptr<const Origin> origin{};
  /// Set if the value is what has been measured in this picture.
  std::shared_ptr<const List> list{};

  /// Of its planes, in which a float is two words.
  [[nodiscard]] int peak() const { return peak_of(std::min(encoding.bits, 16)); }
  [[nodiscard]] Depth depth() const { return depth_of(encoding.bits); }
  /// The frame that holds it. Deep RGB has only 16-bit formats, so its bits may be fewer than the format's.
  [[nodiscard]] FrameType type() const;
};

/// Throws a UsageError for a picture that the step cannot take because it holds other numbers.
void check_counts(const Picture& picture, std::string_view step);

/// Such as "signed numbers".
[[nodiscard]] std::string_view describe(Numbers numbers);
/// Its format, size, colour and counts, for people to read.
[[nodiscard]] std::string describe(const Picture& picture);

}  // namespace framelane::ops
