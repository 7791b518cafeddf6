// The steps that move pixels about.

#include <fmt/format.h>

#include <utility>

#include "ops/filter.hpp"
#include "ops/lens.hpp"
#include "ops/recolour.hpp"

namespace framelane::ops {
namespace {

/// The same picture with chroma at every pixel, unless its chroma can move as it is.
Picture with_full_chroma_unless(bool fits, Builder& builder, const Picture& picture) {
  return fits ? picture : resampled(builder, picture, picture.size, {});
}

/// Fetches each plane, alpha too, as `how_of(channel, subsampling)` says, into a picture of another size.
template <class HowOf>
Picture fetched(Builder& builder, Picture picture, Size size, HowOf how_of) {
  const auto fetch = [&](std::size_t index, PlaneId plane) {
    const Subsampling halved = index == 1 || index == 2 ? picture.encoding.subsampling : Subsampling{};
    const Size own{halved.across ? (size.width + 1) / 2 : size.width,
                   halved.down ? (size.height + 1) / 2 : size.height};
    return builder.fetch(how_of(index, halved), plane, {own, picture.depth()});
  };
  for (std::size_t i = 0; i < picture.planes.size(); ++i) picture.planes[i] = fetch(i, picture.planes[i]);
  if (picture.alpha) picture.alpha = fetch(3, *picture.alpha);
  picture.size = size;
  return picture;
}

Picture pad(const Call& call) {
  const Size inner = call.input.size;
  const Size size = call.arguments.get<Size>("size");
  if (size.width < inner.width || size.height < inner.height) {
    throw ArgumentError("size", fmt::format("a picture of {}x{} does not fit in {}x{}; resize or crop it first",
                                            inner.width, inner.height, size.width, size.height));
  }
  const int x = offset_given(call, "x", size.width - inner.width, size);
  const int y = offset_given(call, "y", size.height - inner.height, size);
  const std::optional<int> level = counts_given(call, "level");

  const Subsampling halved = call.input.encoding.subsampling;
  const bool fits = (!halved.across || (x | inner.width) % 2 == 0) && (!halved.down || (y | inner.height) % 2 == 0);
  Picture picture = level ? as_samples(call) : with_full_chroma_unless(fits, call.builder, call.input);
  Encoding& encoding = picture.encoding;
  if (encoding.model == Model::bayer) {
    encoding.red_x ^= x % 2;
    encoding.red_y ^= y % 2;
  }
  return fetched(call.builder, picture, size, [&](std::size_t channel, Subsampling own) {
    const int value = !level         ? (channel == 3 ? 0 : black_of(encoding, channel))
                      : channel == 3 ? picture.peak()
                                     : *level;
    return graph::Pad{own.across ? x / 2 : x, own.down ? y / 2 : y, value};
  });
}

Picture turned(const Call& call, const graph::Turn& turn) {
  const Size size = call.input.size;
  const Subsampling halved = call.input.encoding.subsampling;
  const bool fits = !(halved.across && turn.reverse_columns && size.width % 2 != 0) &&
                    !(halved.down && turn.reverse_rows && size.height % 2 != 0) &&
                    !(turn.transpose && halved.across != halved.down);
  Picture picture = with_full_chroma_unless(fits, call.builder, call.input);
  if (Encoding& encoding = picture.encoding; encoding.model == Model::bayer) {
    if (turn.reverse_columns) encoding.red_x ^= (size.width - 1) % 2;
    if (turn.reverse_rows) encoding.red_y ^= (size.height - 1) % 2;
    if (turn.transpose) std::swap(encoding.red_x, encoding.red_y);
  }
  return fetched(call.builder, picture, turn.transpose ? Size{size.height, size.width} : size,
                 [&](std::size_t, Subsampling) { return turn; });
}

Picture flip(const Call& call) {
  return turned(call, *call.arguments.choice<graph::Turn>("axis", {{.reverse_columns = true}, {.reverse_rows = true}}));
}

graph::Turn rotation(const Call& call) {
  return *call.arguments.choice<graph::Turn>("angle", {{.reverse_rows = true, .transpose = true},
                                                       {.reverse_columns = true, .reverse_rows = true},
                                                       {.reverse_columns = true, .transpose = true}});
}

Picture rotate(const Call& call) { return turned(call, rotation(call)); }

double aspect_after_rotate(const Call& call, double aspect) { return rotation(call).transpose ? 1 / aspect : aspect; }

Picture undistort(const Call& call) {
  graph::Remap remap;
  try {
    const auto model = call.arguments.choice<LensModel>("model", {LensModel::pinhole, LensModel::fisheye});
    remap = undistortion(read_calibration(call.arguments.get<std::filesystem::path>("file"), model), call.input.size);
  } catch (const UsageError& error) {
    throw ArgumentError("file", error.what());
  }
  return fetched(call.builder, as_gray_or_rgb(call.builder, call.input), call.input.size,
                 [&](std::size_t, Subsampling) { return remap; });
}

}  // namespace

std::vector<Descriptor> placement_steps() {
  return {
      {.name = "pad",
       .summary = "Puts the picture on a larger one",
       .details = "Exact. A mosaic's order follows the offset. Subsampled YUV of an odd size or at an odd offset "
                  "becomes 4:4:4, and any YUV becomes RGB if a level is given.",
       .example = "resize 640x | pad 640x640 level=114",
       .parameters = {{.name = "size", .summary = "The result's size", .takes = Takes::size, .positional = true},
                      offset_parameter("x", "The columns to the picture's left", Scale::columns),
                      offset_parameter("y", "The rows above it", Scale::rows),
                      counts_parameter("level", "An opaque grey for the border, in counts", "black, and transparent")},
       .lower = pad,
       .moves_pixels = true},
      {.name = "flip",
       .summary = "Mirrors the picture",
       .details = "Exact. A mosaic's order follows. YUV is moved plane by plane and keeps its chroma's tagged "
                  "position, or becomes 4:4:4 if its size is odd.",
       .example = "flip h",
       .parameters = {{.name = "axis",
                       .summary = "h exchanges left and right, and v top and bottom",
                       .words = {"h", "v"},
                       .positional = true}},
       .lower = flip,
       .moves_pixels = true},
      {.name = "rotate",
       .summary = "Turns the picture clockwise",
       .details = "Exact, with mosaics and YUV as in `flip`. A quarter turn makes 4:4:4 of 4:2:2.",
       .example = "rotate 90",
       .parameters = {{.name = "angle", .summary = "In degrees", .words = {"90", "180", "270"}, .positional = true}},
       .lower = rotate,
       .aspect = aspect_after_rotate,
       .moves_pixels = true},
      {.name = "undistort",
       .summary = "Takes out a lens's distortion, so that straight lines are straight",
       .details = "It is ±1 of OpenCV's `undistort`: linear, and black outside the picture. See [calibration "
                  "files](pipelines.md#calibration-files).",
       .example = "undistort camera.yaml",
       .parameters = {{.name = "file",
                       .summary = "A calibration from OpenCV or ROS, in YAML, XML or JSON",
                       .takes = Takes::file,
                       .positional = true},
                      {.name = "model",
                       .summary = "What the file's coefficients mean",
                       .words = {"pinhole", "fisheye"},
                       .otherwise = "what the file says, or else pinhole for five or more"}},
       .lower = undistort,
       .moves_pixels = true},
  };
}

}  // namespace framelane::ops
