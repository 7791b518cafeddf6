#pragma once

#include "ops/picture.hpp"

namespace framelane::ops {

/// Whether the change needs all of a pixel's channels at once, and so chroma at full resolution.
[[nodiscard]] bool mixes_channels(const Encoding& from, const Encoding& to);

/// A picture other than a mosaic in the model, bits, alpha, matrix and range of `target`. Its chroma stays as it is
/// sampled, unless channels are mixed. The target's transfer is the picture's own, or else SDR.
[[nodiscard]] Picture recoloured(Builder& builder, Picture picture, const Encoding& target);

/// What a black pixel has in one of the first three channels.
[[nodiscard]] int black_of(const Encoding& encoding, std::size_t channel);

}  // namespace framelane::ops
