#include <fmt/format.h>

#include <cmath>

#include "ops/arithmetic.hpp"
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
  const auto method =
      call.arguments.choice<Debayering>("method", {Debayering::malvar, Debayering::bilinear, Debayering::directional});
  return debayered(call.builder, call.input, method.value());
}

/// Far past any use, and they keep every result within a float.
constexpr double most_mean = 1e5;
constexpr double least_deviation = 1e-6;

void check_tensor(const Arguments& arguments) {
  for (const std::string_view name : {"mean", "std"}) {
    const auto& numbers = arguments.get<std::vector<double>>(name);
    if (numbers.size() != 1 && numbers.size() != 3) {
      throw ArgumentError(
          name, fmt::format("{} needs one number, or three for red, green and blue, and has {}", name, numbers.size()));
    }
    const double least = name == "std" ? least_deviation : -most_mean;
    if (std::ranges::min(numbers) < least || std::ranges::max(numbers) > most_mean) {
      throw ArgumentError(name, fmt::format("{} needs numbers from {:g} to {:g}", name, least, most_mean));
    }
  }
}

/// The bits of the nearest half-precision float.
int half_bits(double value) {
  constexpr int least_exponent = -14;
  constexpr int infinity = 0x7c00;
  const int exponent = std::max(std::ilogb(value), least_exponent);
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), 10 - exponent)));
  return (value < 0 ? 0x8000 : 0) | std::min(((exponent - least_exponent) << 10) + steps, infinity);
}

Picture tensor(const Call& call) {
  const auto& means = call.arguments.get<std::vector<double>>("mean");
  const auto& deviations = call.arguments.get<std::vector<double>>("std");
  const bool halves = call.arguments.choice<bool>("dtype", {false, true}).value();
  const bool is_grey = call.input.encoding.model == Model::gray && means.size() == 1 && deviations.size() == 1;
  const Picture picture = is_grey ? call.input : as_rgb(call.builder, call.input);

  const Format format =
      is_grey ? (halves ? Format::grayf16 : Format::grayf32) : (halves ? Format::rgbpf16 : Format::rgbpf32);
  Picture result{.encoding = Encoding::of({format}), .size = picture.size, .planes = {}, .preferred = format};
  for (std::size_t i = 0; i < picture.planes.size(); ++i) {
    const double mean = means[i % means.size()];
    const double deviation = deviations[i % deviations.size()];
    const graph::Stencil stencil =
        halves ? lookup_of(picture.encoding.bits, [&](double x) { return half_bits((x - mean) / deviation); })
               : graph::Stencil::of<kernels::Normalise>(
                     {static_cast<float>(1 / deviation / picture.peak()), static_cast<float>(-mean / deviation)});
    const Size words{picture.size.width * (halves ? 1 : 2), picture.size.height};
    result.planes.push_back(call.builder.make(stencil, {picture.planes[i]}, {words, Depth::word}));
  }
  return result;
}

}  // namespace

std::vector<Descriptor> format_steps() {
  return {
      {.name = "convert",
       .summary = "Converts to another format, following the source's matrix and range",
       .details = "A Bayer format gives what such a sensor would see. Chroma is enlarged linearly from its tagged "
                  "position, and halved by a box.",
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
       .details = "From RGB it is ±1.",
       .example = "gray",
       .lower = gray},
      {.name = "debayer",
       .summary = "Makes RGB of a sensor's mosaic, keeping its bits",
       .details = "The border is mirrored. On the Kodak photographs bilinear reaches 29.4 dB, Malvar 35.2 and "
                  "directional, a form of GBTF, 40.4.",
       .example = "debayer bilinear",
       .parameters =
           {{.name = "method",
             .summary = "Bilinear is the quickest, Malvar much sharper, and directional follows edges and is the best",
             .words = {"malvar", "bilinear", "directional"},
             .preset = "malvar",
             .positional = true}},
       .lower = debayer},
      {.name = "tensor",
       .summary = "Planes of floats for a neural network: (value - mean) / std, for values from 0 to 1",
       .details = "The result is `rgbpf32` or `grayf32`, or the same with 16. Its planes are red, green and blue "
                  "whatever the input's order, and only a `.raw` file holds them.",
       .example = "tensor mean=0.485,0.456,0.406 std=0.229,0.224,0.225",
       .parameters =
           {{.name = "mean",
             .summary = "One number, or three for red, green and blue, which make grey RGB",
             .takes = Takes::numbers,
             .preset = "0"},
            {.name = "std", .summary = "The standard deviation, likewise", .takes = Takes::numbers, .preset = "1"},
            {.name = "dtype",
             .summary = "The type of the result's numbers",
             .words = {"float32", "float16"},
             .preset = "float32"}},
       .check = check_tensor,
       .lower = tensor},
  };
}

}  // namespace framelane::ops
