#pragma once

#include <cstdint>

#include "io/pool.hpp"

namespace framelane::io {

/// How a stored picture becomes upright: transposed first, then mirrored.
struct Orientation {
  bool transpose = false;
  bool mirror_x = false;
  bool mirror_y = false;

  /// The nearest to a display matrix of FFmpeg's, which may be null.
  [[nodiscard]] static Orientation of(const std::int32_t* matrix);

  /// Whether frames of this format can be turned by moving their samples.
  [[nodiscard]] bool suits(Format format) const;
  [[nodiscard]] FrameType upright(FrameType stored) const;
  /// The host frame itself if it is upright, and otherwise one from `frames`.
  [[nodiscard]] Frame upright(const Frame& stored, FramePool& frames) const;
  void apply(const View& stored, const View& result) const;

  bool operator==(const Orientation&) const = default;
};

}  // namespace framelane::io
