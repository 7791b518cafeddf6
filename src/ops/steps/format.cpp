#include <fmt/format.h>

#include "ops/conversion.hpp"
#include "ops/descriptor.hpp"
#include "ops/mosaic.hpp"

namespace framelane::ops {
namespace {

Conversion conversion_of(const Arguments& arguments) {
  return {
      arguments.get<Format>("format"),
      arguments.choice<Matrix>("matrix", {Matrix::bt601, Matrix::bt709, Matrix::bt2020}).value_or(Matrix::unspecified),
      arguments.choice<Range>("range", {Range::full, Range::limited}).value_or(Range::unspecified)};
}

void check_convert(const Arguments& arguments) {
  const Conversion conversion = conversion_of(arguments);
  if (layout_of(conversion.format).model == Model::yuv) return;
  if (conversion.matrix != Matrix::unspecified) {
    throw ArgumentError("matrix", fmt::format("matrix describes the result, and {} has none; only YUV formats do",
                                              name(conversion.format)));
  }
  if (conversion.range == Range::limited) {
    throw ArgumentError(
        "range", fmt::format("range describes the result, and {} is always full range", name(conversion.format)));
  }
}

Picture convert(const Call& call) { return converted(call.builder, call.input, conversion_of(call.arguments)); }

Picture gray(const Call& call) { return as_gray(call.builder, call.input); }

Picture debayer(const Call& call) {
  if (call.input.encoding.model != Model::bayer) {
    throw UsageError(
        fmt::format("debayer needs a mosaic, and is given {}; if the input holds one, give its format, such as {}",
                    name(call.input.type().format), name(Format::bayer_rggb8)));
  }
  const auto method = call.arguments.choice<Debayering>("method", {Debayering::malvar, Debayering::bilinear});
  return debayered(call.builder, call.input, method.value());
}

}  // namespace

std::vector<Descriptor> format_steps() {
  return {
      {.name = "convert",
       .summary = "Converts to another format, following the source's matrix and range",
       .example = "convert nv12 matrix=709",
       .parameters = {{.name = "format", .summary = "The result's format", .takes = Takes::format, .positional = true},
                      {.name = "matrix",
                       .summary = "The matrix of a YUV result",
                       .words = {"601", "709", "2020"},
                       .otherwise = "a YUV source's own, else 709 above 576 rows and 601 up to there"},
                      {.name = "range",
                       .summary = "The range of a YUV result",
                       .words = {"full", "limited"},
                       .otherwise = "a YUV source's own, else limited"}},
       .check = check_convert,
       .lower = convert},
      {.name = "gray",
       .summary = "Brightness: BT.601's of RGB, and the luma of YUV at full range",
       .example = "gray",
       .lower = gray},
      {.name = "debayer",
       .summary = "Makes RGB of a sensor's mosaic, keeping its bits",
       .example = "debayer bilinear",
       .parameters = {{.name = "method",
                       .summary = "Malvar corrects each colour by the others' gradients, and is much the sharper",
                       .words = {"malvar", "bilinear"},
                       .preset = "malvar",
                       .positional = true}},
       .lower = debayer},
  };
}

}  // namespace framelane::ops
