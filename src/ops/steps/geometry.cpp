#include <fmt/format.h>

#include <algorithm>

#include "ops/conversion.hpp"
#include "ops/descriptor.hpp"

namespace framelane::ops {
namespace {

void check_resize(const Arguments& arguments) {
  if (arguments.has("size") == arguments.has("short")) {
    throw ArgumentError("short", "resize needs either a size, such as 1280x720, 1280x or x720, or short=N");
  }
}

Size size_asked(const Arguments& arguments, Size input) {
  Size asked = arguments.find<Size>("size").value_or(Size{});
  if (const auto side = arguments.find<int>("short")) (input.width < input.height ? asked.width : asked.height) = *side;

  const auto in_proportion = [](std::int64_t side, std::int64_t to, std::int64_t from) {
    return std::max<std::int64_t>((side * to + from / 2) / from, 1);
  };
  const std::int64_t width = asked.width > 0 ? asked.width : in_proportion(input.width, asked.height, input.height);
  const std::int64_t height = asked.height > 0 ? asked.height : in_proportion(input.height, asked.width, input.width);
  check_size(width, height);
  return {static_cast<int>(width), static_cast<int>(height)};
}

Picture resize(const Call& call) {
  const auto method = call.arguments.choice<Method>("method", {Method::nearest, Method::linear, Method::area});
  return resized(call.builder, call.input, size_asked(call.arguments, call.input.size),
                 method.value_or(Method::automatic));
}

/// With one side given the shape is kept to the nearest pixel, which is not worth making square pixels oblong for.
double aspect_after_resize(const Call& call, double aspect) {
  const Size asked = call.arguments.find<Size>("size").value_or(Size{});
  if (asked.width == 0 || asked.height == 0) return aspect;
  return aspect * call.input.size.width * asked.height / call.input.size.height / asked.width;
}

Picture crop(const Call& call) {
  const Size whole = call.input.size;
  const Size size = call.arguments.get<Size>("size");
  if (size.width > whole.width || size.height > whole.height) {
    throw ArgumentError("size", fmt::format("a crop of {}x{} does not fit in a picture of {}x{}", size.width,
                                            size.height, whole.width, whole.height));
  }
  const auto offset = [&](std::string_view axis, int spare) {
    const int value = call.arguments.find<int>(axis).value_or(spare / 2);
    if (value > spare) {
      throw ArgumentError(axis, fmt::format("the crop leaves the picture of {}x{}; use {} from 0 to {}", whole.width,
                                            whole.height, axis, spare));
    }
    return value;
  };
  const int x = offset("x", whole.width - size.width);
  const int y = offset("y", whole.height - size.height);
  return cropped(call.builder, call.input, x, y, size);
}

Parameter crop_offset(std::string_view name, std::string_view summary, Scale scale) {
  return {.name = name,
          .summary = summary,
          .takes = Takes::integer,
          .high = max_side - 1,
          .scale = scale,
          .otherwise = "centred"};
}

}  // namespace

std::vector<Descriptor> geometry_steps() {
  return {
      {.name = "resize",
       .summary = "Scales to any size",
       .example = "resize 1280x720",
       .parameters = {{.name = "size",
                       .summary = "The result's size",
                       .takes = Takes::sides,
                       .otherwise = "follows from short",
                       .positional = true},
                      {.name = "short",
                       .summary = "The result's shorter side, keeping the aspect",
                       .takes = Takes::integer,
                       .low = 1,
                       .high = max_side,
                       .scale = Scale::columns,
                       .otherwise = "follows from size"},
                      {.name = "method",
                       .summary = "How pixels are interpolated",
                       .words = {"nearest", "linear", "area"},
                       .otherwise = "linear along an axis that grows, and area along one that shrinks"}},
       .check = check_resize,
       .lower = resize,
       .aspect = aspect_after_resize},
      {.name = "crop",
       .summary = "Cuts out a rectangle",
       .example = "crop 640x480 x=100 y=50",
       .parameters = {{.name = "size", .summary = "The result's size", .takes = Takes::size, .positional = true},
                      crop_offset("x", "The first column that is kept", Scale::columns),
                      crop_offset("y", "The first row that is kept", Scale::rows)},
       .lower = crop},
  };
}

}  // namespace framelane::ops
