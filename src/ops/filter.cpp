#include "ops/filter.hpp"

#include <fmt/format.h>

namespace framelane::ops {

Picture as_samples(const Call& call) {
  return call.input.encoding.model == Model::bayer ? call.input : as_gray_or_rgb(call.builder, call.input);
}

PlaneId brightest_of(Builder& builder, const Picture& picture) {
  const Planes planes = (picture.encoding.model == Model::rgb ? picture : as_gray(builder, picture)).planes;
  PlaneId brightest = planes.front();
  for (const PlaneId plane : std::span(planes).subspan(1)) {
    brightest = builder.make(graph::Stencil::of<kernels::Maximum>(), {brightest, plane});
  }
  return brightest;
}

Picture not_black(Builder& builder, const Picture& picture) {
  const PlaneId brightest = brightest_of(builder, picture);
  return {{}, picture.size, {builder.make(graph::Stencil::of<kernels::Threshold>({0}), {brightest}, {picture.size})}};
}

std::optional<int> counts_given(const Call& call, std::string_view parameter) {
  const std::optional<int> counts = call.arguments.find<int>(parameter);
  if (counts > call.input.peak()) {
    throw ArgumentError(parameter, fmt::format("{} is in the counts of its input, which has {} bits; use 0 to {}",
                                               parameter, call.input.encoding.bits, call.input.peak()));
  }
  return counts;
}

Parameter counts_parameter(std::string_view name, std::string_view summary, std::string_view otherwise,
                           bool positional) {
  return {.name = name,
          .summary = summary,
          .takes = Takes::integer,
          .high = 65535,
          .scale = Scale::counts,
          .otherwise = otherwise,
          .positional = positional};
}

int offset_given(const Call& call, std::string_view parameter, int spare, Size outer) {
  const int offset = call.arguments.find<int>(parameter).value_or(spare / 2);
  if (offset > spare) {
    throw ArgumentError(parameter, fmt::format("the rectangle leaves the picture of {}x{}; use {} from 0 to {}",
                                               outer.width, outer.height, parameter, spare));
  }
  return offset;
}

Parameter offset_parameter(std::string_view name, std::string_view summary, Scale scale) {
  return {.name = name,
          .summary = summary,
          .takes = Takes::integer,
          .high = max_side - 1,
          .scale = scale,
          .otherwise = "centred"};
}

const Picture& other_picture(const Call& call, std::string_view step) {
  const auto& reference = call.arguments.get<Reference>("other");
  const Picture& other = call.values[reference.value];
  check_counts(other, step);
  if (const Size size = call.input.size; other.size != size) {
    throw ArgumentError("other",
                        fmt::format("{} needs pictures of one size, but @{} is {}x{} and its input {}x{}", step,
                                    reference.name, other.size.width, other.size.height, size.width, size.height));
  }
  return other;
}

}  // namespace framelane::ops
