#pragma once

#include "ops/conversion.hpp"
#include "ops/descriptor.hpp"

namespace framelane::ops {

/// The input as grey or RGB, with `change` made to each channel but alpha. That keeps the bits.
template <class Change>
Picture filtered(const Call& call, Change change) {
  Picture picture = as_gray_or_rgb(call.builder, call.input);
  picture.planes = each_plane(picture.planes, change);
  return picture;
}

}  // namespace framelane::ops
