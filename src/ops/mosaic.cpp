#include "ops/mosaic.hpp"

#include "ops/arithmetic.hpp"
#include "ops/recolour.hpp"

namespace framelane::ops {
namespace {

/// The operators are written for RGGB, and every other order is that one shifted.
graph::Stencil in_order_of(const Encoding& mosaic, graph::Stencil stencil) {
  stencil.shift_x = mosaic.red_x;
  stencil.shift_y = mosaic.red_y;
  return stencil;
}

}  // namespace

Picture debayered(Builder& builder, const Picture& picture, Debayering method) {
  if (picture.encoding.model != Model::bayer) return picture;
  const graph::Stencil stencil = method == Debayering::malvar ? graph::Stencil::of<kernels::Malvar>({picture.peak()})
                                                              : graph::Stencil::of<kernels::Bilinear>();
  return {{Model::rgb, picture.encoding.bits},
          picture.size,
          builder.add(in_order_of(picture.encoding, stencil), picture.planes, {picture.size, picture.depth()}, 3)};
}

Picture mosaicked(Builder& builder, Picture picture, const Encoding& target) {
  const Encoding from = picture.encoding;
  const bool in_order = from.model == Model::bayer && from.red_x == target.red_x && from.red_y == target.red_y;
  if (in_order || from.model == Model::gray) {
    return {target, picture.size, {with_bits(builder, picture.planes[0], from.bits, target.bits)}};
  }
  picture = recoloured(builder, debayered(builder, picture), {Model::rgb, target.bits});
  return {
      target, picture.size, {builder.make(in_order_of(target, graph::Stencil::of<kernels::Mosaic>()), picture.planes)}};
}

}  // namespace framelane::ops
