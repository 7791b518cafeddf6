#pragma once

#include <cstdint>

#include "ops/picture.hpp"

namespace framelane::ops {

enum class Debayering : std::uint8_t { malvar, bilinear, directional };

/// The operators are written for RGGB, and every other order is that one shifted.
[[nodiscard]] graph::Stencil in_order_of(const Encoding& mosaic, graph::Stencil stencil);

/// A mosaic as RGB with as many bits. Any other picture as it is.
[[nodiscard]] Picture debayered(Builder& builder, const Picture& picture, Debayering method = Debayering::malvar);

/// What a sensor with the order and bits of `target` would see of a picture.
[[nodiscard]] Picture mosaicked(Builder& builder, Picture picture, const Encoding& target);

}  // namespace framelane::ops
