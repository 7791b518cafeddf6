#pragma once

#include "ops/picture.hpp"

namespace framelane::ops {

/// The bits in which `tone_mapped` takes its signal. They leave room for the rounding of a conversion from YUV.
inline constexpr int hdr_signal_bits = 14;

/// BT.2100's R, G and B, in PQ or HLG, as BT.709's with `bits` for a BT.1886 display.
///
/// BT.2390's curve takes a master of 1,000 nits down to 203, which is HDR's reference white. It is applied to each
/// pixel's brightest channel, and the others follow in proportion, so hues stay. Colours outside BT.709 are clipped.
[[nodiscard]] Planes tone_mapped(Builder& builder, const Planes& signal, Transfer transfer, int bits);

}  // namespace framelane::ops
