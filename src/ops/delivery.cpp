#include "ops/delivery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "framelane/error.hpp"
#include "ops/conversion.hpp"
#include "ops/mosaic.hpp"

namespace framelane::ops {
namespace {

/// How many samples of colour there are for four pixels.
int colour_samples(const Encoding& encoding) {
  if (encoding.model == Model::gray) return 0;
  return 4 / (encoding.subsampling.across ? 2 : 1) / (encoding.subsampling.down ? 2 : 1);
}

/// What a format loses of a picture, the worst first, and then what it wastes.
auto cost_of(Format format, const Picture& picture) {
  const Encoding& from = picture.encoding;
  const Encoding to = Encoding::of({format, picture.size});
  const bool same_mosaic = from.model == to.model && from.red_x == to.red_x && from.red_y == to.red_y;
  const int lost_colour = colour_samples(from) - colour_samples(to);
  const int lost_bits = from.bits - to.bits;
  return std::tuple{to.model == Model::bayer && !same_mosaic,
                    to.model == Model::gray && from.model != Model::gray,
                    from.has_alpha && !to.has_alpha,
                    std::max(lost_colour, 0),
                    std::max(lost_bits, 0),
                    (from.model == Model::yuv) != (to.model == Model::yuv),
                    from.model != to.model,
                    std::max(-lost_bits, 0),
                    std::max(-lost_colour, 0),
                    to.has_alpha && !from.has_alpha,
                    layout_of(format).packing != Packing::none};
}

Format best_format(const Picture& picture, const std::vector<Format>& formats) {
  const Format own = picture.type().format;
  if (formats.empty() || std::ranges::count(formats, own) > 0) return own;
  return std::ranges::min(formats, {}, [&](Format format) { return cost_of(format, picture); });
}

}  // namespace

Picture fitted_to(Builder& builder, const Picture& picture, const Output& output) {
  if (picture.encoding.numbers != Numbers::counts) {
    const Format own = picture.type().format;
    if (best_format(picture, output.formats) == own && !output.even_size) return picture;
    throw UsageError(fmt::format("the pipeline gives {}, which only a .raw file holds; its {} do not fit a picture",
                                 name(own), describe(picture.encoding.numbers)));
  }
  Picture result = converted(builder, picture, {best_format(picture, output.formats), output.matrix, output.range});
  if (!output.even_size) return result;
  const Size even{result.size.width + result.size.width % 2, result.size.height + result.size.height % 2};
  check_size(even.width, even.height);
  if (even == result.size) return result;
  // A mosaic's next sample is of another colour than its last. Debayering leaves those that it has as they are.
  const Picture larger = cropped(builder, debayered(builder, result, Debayering::bilinear), 0, 0, even);
  return converted(builder, larger, {result.preferred});
}

}  // namespace framelane::ops
