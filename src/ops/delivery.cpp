#include "ops/delivery.hpp"

#include <algorithm>
#include <tuple>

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
                    to.has_alpha && !from.has_alpha};
}

Format best_format(const Picture& picture, const std::vector<Format>& formats) {
  const Format own = picture.type().format;
  if (formats.empty() || std::ranges::count(formats, own) > 0) return own;
  return std::ranges::min(formats, {}, [&](Format format) { return cost_of(format, picture); });
}

}  // namespace

Picture fitted_to(Builder& builder, const Picture& picture, const Output& output) {
  Picture result = converted(builder, picture, {best_format(picture, output.formats), output.matrix, output.range});
  if (!output.even_size) return result;
  const Size even{result.size.width + result.size.width % 2, result.size.height + result.size.height % 2};
  check_size(even.width, even.height);
  if (result.encoding.model != Model::bayer || even == result.size) return cropped(builder, result, 0, 0, even);
  // A mosaic's next sample is of another colour than its last. Debayering leaves those that it has as they are.
  const Picture rgb = debayered(builder, result, Debayering::bilinear);
  return mosaicked(builder, cropped(builder, rgb, 0, 0, even), result.encoding);
}

}  // namespace framelane::ops
