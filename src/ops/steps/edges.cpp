#include <fmt/format.h>

#include <cmath>

#include "ops/arithmetic.hpp"
#include "ops/filter.hpp"

namespace framelane::ops {
namespace {

using graph::Axis;
using graph::Stencil;

template <int Size>
Stencil slope(Axis axis, bool keeps_sign) {
  const int sign = keeps_sign ? 1 : -1;
  const int most = keeps_sign ? 0x7fff : 0xffff;
  return axis == Axis::across ? Stencil::of<kernels::SlopeAcross<Size>>({sign, most})
                              : Stencil::of<kernels::SlopeDown<Size>>({sign, most});
}

void check_sobel(const Arguments& arguments) {
  if (arguments.has("axis") && arguments.has("norm")) {
    throw ArgumentError("norm", "a norm joins both axes, so give either axis or norm");
  }
}

Picture sobel(const Call& call) {
  Builder& builder = call.builder;
  const auto slope_of =
      *call.arguments.choice<Stencil (*)(Axis, bool)>("size", {slope<3>, slope<5>, slope<7>, slope<kernels::scharr>});
  const auto slope_along = [&](Axis axis, bool keeps_sign, PlaneId plane) {
    return builder.make(slope_of(axis, keeps_sign), {plane}, {call.input.size, Depth::word});
  };
  if (const auto axis = call.arguments.choice<Axis>("axis", {Axis::across, Axis::down})) {
    const Planes slopes = filtered(call, [&](PlaneId plane) { return slope_along(*axis, true, plane); }).planes;
    const Format format = slopes.size() == 1 ? Format::grays16 : Format::rgbs16;
    return {.encoding = Encoding::of({format}), .size = call.input.size, .planes = slopes, .preferred = format};
  }
  const int peak = call.input.peak();
  const bool squares = call.arguments.choice<bool>("norm", {false, true}).value_or(false);
  const Stencil norm = squares ? Stencil::of<kernels::Norm<2>>({peak}) : Stencil::of<kernels::Norm<1>>({peak});
  return filtered(call, [&](PlaneId plane) {
    if (!squares && slope_of == slope<3>) return builder.make(Stencil::of<kernels::Sobel>({peak}), {plane});
    return builder.make(norm, {slope_along(Axis::across, false, plane), slope_along(Axis::down, false, plane)},
                        builder.plane(plane));
  });
}

/// Of colour, each pixel has the edge of the channel where that is strongest.
PlaneId strongest_edges(Builder& builder, const Picture& picture, double scale) {
  const graph::Plane words{picture.size, Depth::word};
  const Planes edges = each_plane(picture.planes, [&](PlaneId plane) {
    const Term term{plane, scale};
    if (scale != 1) plane = weighted_sum(builder, {&term, 1}, 0, kernels::most_edge_bits);
    return builder.make(Stencil::of<kernels::EdgeStrength>(), {plane}, words);
  });
  PlaneId strongest = edges.front();
  for (const PlaneId other : std::span(edges).subspan(1)) {
    strongest = builder.make(Stencil::of<kernels::StrongerEdge>(), {strongest, other});
  }
  return strongest;
}

Picture canny(const Call& call) {
  Builder& builder = call.builder;
  const Picture picture = as_gray_or_rgb(builder, call.input);
  const int bits = picture.encoding.bits;
  const double scale = bits == 8 ? 1 : std::ldexp(1.0, kernels::most_edge_bits - bits);
  const auto level = [&](std::string_view name, int in_bytes) {
    const double counts = call.arguments.find<double>(name).value_or(in_bytes << (bits - 8));
    return static_cast<int>(std::min<double>(counts * scale, kernels::strongest_edge));
  };
  const Size size = picture.size;
  const auto peaks = Stencil::of<kernels::EdgePeaks>({level("low", 50), level("high", 150)});
  const PlaneId grades = builder.make(peaks, {strongest_edges(builder, picture, scale)}, {size});
  const graph::Flood flood{builder.add_buffer({graph::Buffer::Role::scratch, {sizeof(int) * size.width, size.height}})};
  const PlaneId flooded = builder.fetch(flood, grades, {size});
  return {{Model::gray}, size, {builder.make(Stencil::of<kernels::Threshold>({kernels::weak_pixel}), {flooded})}};
}

Parameter edge_level(std::string_view name, std::string_view summary, std::string_view otherwise) {
  return {.name = name,
          .summary = summary,
          .takes = Takes::number,
          .high = 6 * 65535,
          .scale = Scale::counts,
          .otherwise = otherwise};
}

}  // namespace

std::vector<Descriptor> edge_steps() {
  return {
      {.name = "sobel",
       .summary = "The strength of edges, up to the highest count; or the gradient along one axis",
       .details = "Exact, with a mirrored border. With `axis` the result is `grays16` or `rgbs16`, which only a `.raw` "
                  "file holds.",
       .example = "gray | sobel",
       .parameters = {{.name = "norm",
                       .summary = "How the two gradients are joined: |gx| + |gy|, or the root of their squares",
                       .words = {"l1", "l2"},
                       .otherwise = "l1"},
                      {.name = "axis",
                       .summary = "Gives one gradient, in signed 16 bits, saturated",
                       .words = {"x", "y"},
                       .otherwise = "both, joined by the norm"},
                      {.name = "size",
                       .summary = "The width of the derivative. Scharr's is 3 wide, and depends least on direction",
                       .words = {"3", "5", "7", "scharr"},
                       .preset = "3"}},
       .check = check_sobel,
       .lower = sobel},
      {.name = "canny",
       .summary = "Thin edges as a grey mask. Their strength is |gx| + |gy| of the 3x3 gradients, in counts",
       .details = "Exact for 8 bits; deeper samples are rounded to 11. Of colour, each pixel takes the channel with "
                  "the strongest gradient, as in OpenCV. The default levels grow with the bits.",
       .example = "blur 5 | canny low=40 high=120",
       .parameters = {edge_level("low", "An edge above this counts if it is joined to one above high",
                                 "50, for 8 bits"),
                      edge_level("high", "An edge above this always counts", "150, for 8 bits")},
       .lower = canny},
  };
}

}  // namespace framelane::ops
