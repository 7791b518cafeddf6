#include "ops/mosaic.hpp"

#include "ops/arithmetic.hpp"
#include "ops/recolour.hpp"

namespace framelane::ops {
namespace {

using graph::Stencil;

Planes directional(Builder& builder, const Picture& mosaic) {
  const int spare_bits = 16 - mosaic.encoding.bits;
  const graph::Plane words{mosaic.size, Depth::word};
  const auto sited = [&](const Stencil& stencil) { return in_order_of(mosaic.encoding, stencil); };
  const Planes gaps = builder.add(sited(Stencil::of<kernels::ColourGaps>({1 << spare_bits})), mosaic.planes, words, 3);
  const Planes across = builder.add(Stencil::of<kernels::GapsAcross>(), {gaps[0]}, words, 2);
  const Planes down = builder.add(Stencil::of<kernels::GapsDown>(), {gaps[1]}, words, 2);
  const PlaneId gap = builder.make(sited(Stencil::of<kernels::GreenGap>()), {across[0], across[1], down[0], down[1]});
  return builder.add(sited(Stencil::of<kernels::Directional>({spare_bits, mosaic.peak()})), {gap, gaps[2]},
                     {mosaic.size, mosaic.depth()}, 3);
}

}  // namespace

Stencil in_order_of(const Encoding& mosaic, Stencil stencil) {
  stencil.shift_x = mosaic.red_x;
  stencil.shift_y = mosaic.red_y;
  return stencil;
}

Picture debayered(Builder& builder, const Picture& picture, Debayering method) {
  if (picture.encoding.model != Model::bayer) return picture;
  const Encoding rgb{Model::rgb, picture.encoding.bits};
  if (method == Debayering::directional) return {rgb, picture.size, directional(builder, picture)};
  const Stencil stencil =
      method == Debayering::malvar ? Stencil::of<kernels::Malvar>({picture.peak()}) : Stencil::of<kernels::Bilinear>();
  return {rgb, picture.size,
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
