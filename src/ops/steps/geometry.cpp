#include <fmt/format.h>

#include <algorithm>

#include "ops/filter.hpp"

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
  const auto method = call.arguments.choice<Method>(
      "method", {Method::nearest, Method::linear, Method::area, Method::cubic, Method::lanczos});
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
  const int x = offset_given(call, "x", whole.width - size.width, whole);
  const int y = offset_given(call, "y", whole.height - size.height, whole);
  return cropped(call.builder, call.input, x, y, size);
}

}  // namespace

std::vector<Descriptor> geometry_steps() {
  return {
      {.name = "resize",
       .summary = "Scales to any size",
       .details =
           "Linear and area are ±1, and so are cubic and Lanczos when they enlarge. Nearest is `INTER_NEAREST_EXACT`. "
           "Where a pixel's centre falls exactly between two inputs of an even row it takes the later one, as current "
           "OpenCV does and 4.6 does not. At a few ratios, such as 81 to 90, OpenCV's `INTER_AREA` enlarges a row or "
           "column from the wrong pixel, and area here from the one under it.",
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
                       .summary =
                           "How pixels are interpolated. Cubic and Lanczos are sharper, and filter when they reduce",
                       .words = {"nearest", "linear", "area", "cubic", "lanczos"},
                       .otherwise = "linear along an axis that grows, and area along one that shrinks"}},
       .check = check_resize,
       .lower = resize,
       .aspect = aspect_after_resize,
       .moves_pixels = true},
      {.name = "crop",
       .summary = "Cuts out a rectangle",
       .details = "A mosaic's order follows the offset, and subsampled YUV at an odd offset becomes 4:4:4.",
       .example = "crop 640x480 x=100 y=50",
       .parameters = {{.name = "size",
                       .summary = "The result's size",
                       .takes = Takes::size,
                       .scale = Scale::columns,
                       .positional = true},
                      offset_parameter("x", "The first column that is kept", Scale::columns),
                      offset_parameter("y", "The first row that is kept", Scale::rows)},
       .lower = crop,
       .moves_pixels = true},
  };
}

}  // namespace framelane::ops
