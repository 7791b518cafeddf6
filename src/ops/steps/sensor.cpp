// What a sensor's raw samples need. These steps leave a mosaic a mosaic.

#include <fmt/format.h>

#include <array>

#include "ops/arithmetic.hpp"
#include "ops/filter.hpp"
#include "ops/mosaic.hpp"

namespace framelane::ops {
namespace {

using graph::Stencil;

constexpr std::array<std::string_view, 3> gain_names{"r", "g", "b"};

Picture defects(const Call& call) {
  Picture picture = as_samples(call);
  const int peak = picture.peak();
  const int level = counts_given(call, "level").value_or((peak + 1) / 16);
  const Stencil mend = picture.encoding.model == Model::bayer ? Stencil::of<kernels::Defects<2>>({level, peak})
                                                              : Stencil::of<kernels::Defects<1>>({level, peak});
  picture.planes = each_plane(picture.planes, [&](PlaneId plane) {
    return call.builder.make(mend, {plane, call.builder.make(Stencil::of<kernels::Invert>({peak}), {plane})});
  });
  return picture;
}

Picture levels(const Call& call) {
  Picture picture = as_samples(call);
  const int black = counts_given(call, "black").value_or(0);
  const int white = counts_given(call, "white").value_or(picture.peak());
  if (black >= white) throw ArgumentError("black", fmt::format("black must be below white, which is {}", white));
  const auto gain = static_cast<float>(1.0 * picture.peak() / (white - black));
  const Stencil stretch = Stencil::of<kernels::Stretch>({black, white, gain});
  picture.planes = each_plane(picture.planes, [&](PlaneId plane) { return call.builder.make(stretch, {plane}); });
  return picture;
}

void check_balance(const Arguments& arguments) {
  const bool has_gain = std::ranges::any_of(gain_names, [&](std::string_view name) { return arguments.has(name); });
  if (has_gain && arguments.has("mode")) throw ArgumentError("mode", "balance takes either auto or gains, not both");
}

Picture balance(const Call& call) {
  Builder& builder = call.builder;
  const bool is_mosaic = call.input.encoding.model == Model::bayer;
  Picture picture = is_mosaic ? call.input : as_rgb(builder, call.input);
  kernels::Gains gains{};
  for (std::size_t i = 0; i < 3; ++i) {
    gains.gains[i] = static_cast<float>(call.arguments.find<double>(gain_names[i]).value_or(1));
  }
  Stencil stencil = is_mosaic ? in_order_of(picture.encoding, Stencil::of<kernels::BalanceMosaic>(gains))
                              : Stencil::of<kernels::Balance>(gains);
  if (std::ranges::none_of(gain_names, [&](std::string_view name) { return call.arguments.has(name); })) {
    stencil.measured_params = builder.add_buffer({graph::Buffer::Role::scratch, {sizeof gains, 1}});
    builder.write(graph::Reduce{kernels::GreyWorld::name, *stencil.measured_params, graph::Reduce::Kind::summation},
                  debayered(builder, picture, Debayering::bilinear).planes);
  }
  const Planes amplified =
      builder.add(stencil, picture.planes, {picture.size, picture.depth()}, stencil.footprint.outputs);
  picture.planes = each_plane(amplified, [&](PlaneId plane) { return limited(builder, plane, picture.encoding.bits); });
  return picture;
}

Parameter gain(std::string_view name, std::string_view summary) {
  return {.name = name, .summary = summary, .takes = Takes::number, .high = kernels::Gains::most, .otherwise = "1"};
}

}  // namespace

std::vector<Descriptor> sensor_steps() {
  return {
      {.name = "defects",
       .summary = "Mends hot and dead pixels, by bringing them into the range of their eight neighbours of one colour",
       .details = "A mosaic stays one. Two faulty neighbours hide each other.",
       .example = "defects",
       .parameters = {counts_parameter("level", "How many counts outside that range a good pixel may lie",
                                       "a sixteenth of all counts", true)},
       .lower = defects},
      {.name = "levels",
       .summary = "Stretches the counts from black to white over the whole range",
       .details = "A mosaic stays one, and the bits are kept.",
       .example = "levels black=16",
       .parameters = {counts_parameter("black", "The count that becomes zero", "0"),
                      counts_parameter("white", "The count that becomes the highest", "the highest count")},
       .lower = levels},
      {.name = "balance",
       .summary = "White balance: a gain for each of red, green and blue",
       .details = "A mosaic stays one, and anything else becomes RGB. Automatic gains are from 1 to 16, so what the "
                  "sensor clipped stays white. They are measured on the device, and apply to the same frame.",
       .example = "balance r=1.8 b=1.5",
       .parameters = {{.name = "mode",
                       .summary = "Raises the means of each frame's two darker colours to that of the brightest",
                       .words = {"auto"},
                       .otherwise = "auto, unless a gain is given",
                       .positional = true},
                      gain("r", "The gain of red"),
                      gain("g", "The gain of green"),
                      gain("b", "The gain of blue")},
       .check = check_balance,
       .lower = balance},
  };
}

}  // namespace framelane::ops
