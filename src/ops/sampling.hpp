#pragma once

#include <cstdint>

#include "ops/picture.hpp"

/// Where the samples of a picture's planes lie, and moving them elsewhere.
namespace framelane::ops {

/// Automatic is linear along an axis that grows, and area along one that shrinks.
enum class Method : std::uint8_t { nearest, linear, area, cubic, lanczos, automatic };

/// A picture other than a mosaic at another size and, if it is YUV, with other subsampling.
[[nodiscard]] Picture resampled(Builder& builder, const Picture& picture, Size size, Subsampling subsampling,
                                Method method = Method::automatic);

/// The `size` pixels from (x, y) on. Those past the right or bottom edge repeat it.
[[nodiscard]] Picture cropped(Builder& builder, Picture picture, int x, int y, Size size);

}  // namespace framelane::ops
