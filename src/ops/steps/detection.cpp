#include "ops/arithmetic.hpp"
#include "ops/filter.hpp"
#include "ops/mosaic.hpp"
#include "ops/recolour.hpp"

namespace framelane::ops {
namespace {

using graph::Stencil;

Picture threshold(const Call& call) {
  Builder& builder = call.builder;
  const std::optional<int> level = counts_given(call, "level");
  Picture picture = level ? as_gray_or_rgb(builder, call.input) : as_gray(builder, call.input);
  auto stencil = Stencil::of<kernels::Threshold>({level.value_or(0)});
  if (!level) {
    stencil.measured_params = builder.add_buffer({graph::Buffer::Role::scratch, {sizeof(int), 1}});
    builder.write(graph::Reduce{kernels::Otsu::name, *stencil.measured_params}, picture.planes);
  }
  picture.planes = each_plane(picture.planes, [&](PlaneId plane) {
    return builder.make(stencil, {plane}, {picture.size, Depth::byte});
  });
  if (picture.alpha) picture.alpha = with_bits(builder, *picture.alpha, picture.encoding.bits, 8);
  picture.encoding.bits = 8;
  return picture;
}

Picture diff_from_previous(const Call& call) {
  auto distance = Stencil::of<kernels::Distance>({1});
  distance.first_params = graph::param_bytes(kernels::Distance::Params{0});
  return filtered(call, [&](PlaneId plane) {
    return call.builder.make(distance, {plane, call.builder.previous(plane)});
  });
}

Picture diff(const Call& call) {
  if (!call.arguments.has("other")) return diff_from_previous(call);

  Builder& builder = call.builder;
  Picture picture = as_gray_or_rgb(builder, call.input);
  const Picture other = recoloured(builder, debayered(builder, other_picture(call, "diff")), picture.encoding);
  for (std::size_t channel = 0; channel < picture.planes.size(); ++channel) {
    PlaneId& plane = picture.planes[channel];
    plane = builder.make(Stencil::of<kernels::Distance>({1}), {plane, other.planes[channel]});
  }
  return picture;
}

}  // namespace

std::vector<Descriptor> detection_steps() {
  return {
      {.name = "threshold",
       .summary = "255 above a level, else 0",
       .details = "The result has 8 bits.",
       .example = "threshold 25",
       .parameters = {{.name = "level",
                       .summary = "In the input's counts. Otsu's method picks one for each frame, from its grey",
                       .takes = Takes::integer,
                       .high = 65535,
                       .scale = Scale::counts,
                       .words = {"otsu"},
                       .positional = true}},
       .lower = threshold},
      {.name = "diff",
       .summary = "The absolute difference from the previous frame, or from another value",
       .example = "gray | diff",
       .parameters = {{.name = "other",
                       .summary = "A value of the same size, which is converted to match",
                       .takes = Takes::reference,
                       .otherwise = "the previous frame, which gives zero on the first",
                       .positional = true}},
       .lower = diff},
  };
}

}  // namespace framelane::ops
