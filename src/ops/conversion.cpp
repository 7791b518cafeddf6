#include "ops/conversion.hpp"

#include <fmt/format.h>

#include "ops/mosaic.hpp"
#include "ops/recolour.hpp"

namespace framelane::ops {
namespace {

std::int64_t pixels_of(Size size) { return std::int64_t{size.width} * size.height; }

/// Only deep YUV holds HDR, and asking for one of SDR's matrices asks for SDR.
bool keeps_hdr(const Conversion& conversion, Matrix own) {
  const Layout& layout = layout_of(conversion.format);
  const bool suits =
      conversion.matrix == Matrix::unspecified || conversion.matrix == Matrix::bt2020 || conversion.matrix == own;
  return layout.model == Model::yuv && layout.bits > 8 && suits;
}

Encoding target_of(const Conversion& conversion, const Encoding& from, Size size) {
  Colour colour = from.colour;
  if (colour.transfer != Transfer::sdr && !keeps_hdr(conversion, colour.matrix)) {
    colour.transfer = Transfer::sdr;
    colour.matrix = Matrix::bt709;
  }
  if (conversion.matrix != Matrix::unspecified) colour.matrix = conversion.matrix;
  if (conversion.range != Range::unspecified) colour.range = conversion.range;
  return Encoding::of({conversion.format, size, colour});
}

template <class Change>
const Change* made_by(const Picture& picture) {
  return picture.origin ? std::get_if<Change>(&picture.origin->change) : nullptr;
}

void note_swap(Builder& builder, const Origin& origin, Size smaller) {
  builder.note_rewrite(fmt::format("'{}' and '{}' change places, to convert at {}x{}", builder.text_of(origin.step),
                                   builder.text_of(builder.step()), smaller.width, smaller.height));
}

Picture convert_in_place(Builder& builder, const Picture& picture, const Encoding& target) {
  return resampled(builder, recoloured(builder, picture, target), picture.size, target.subsampling);
}

/// Chroma goes straight to its final size, which for 4:2:0 at twice the size is the one that it has.
Picture convert_then_enlarge(Builder& builder, const Origin& origin, const Encoding& target, Size size) {
  note_swap(builder, origin, origin.input.size);
  const Picture small = recoloured(builder, origin.input, target);
  return builder.on_behalf_of(origin.step, [&] {
    return resampled(builder, small, size, target.subsampling, std::get<Method>(origin.change));
  });
}

Picture reduce_then_convert(Builder& builder, const Origin& origin, Size size, Method method) {
  note_swap(builder, origin, size);
  const Encoding& from = origin.input.encoding;
  const Encoding target = target_of(std::get<Conversion>(origin.change), from, size);
  const Subsampling subsampling = mixes_channels(from, target) ? Subsampling{} : target.subsampling;
  const Picture small = resampled(builder, origin.input, size, subsampling, method);
  return builder.on_behalf_of(origin.step, [&] { return convert_in_place(builder, small, target); });
}

Picture in_model(Builder& builder, const Picture& picture, Model model) {
  const bool has_alpha = picture.encoding.has_alpha && model == Model::rgb;
  return recoloured(builder, debayered(builder, picture), {model, picture.encoding.bits, has_alpha});
}

}  // namespace

Picture converted(Builder& builder, const Picture& input, const Conversion& conversion) {
  const Encoding target = target_of(conversion, input.encoding, input.size);
  Picture picture = target.model == Model::bayer ? mosaicked(builder, input, target) : debayered(builder, input);
  if (picture.encoding != target) {
    auto origin = std::make_shared<const Origin>(Origin{builder.step(), picture, conversion});
    picture = made_by<Method>(picture) != nullptr ? convert_then_enlarge(builder, *picture.origin, target, picture.size)
                                                  : convert_in_place(builder, picture, target);
    picture.origin = std::move(origin);
  }
  picture.preferred = conversion.format;
  picture.packable = picture.planes.front();
  return picture;
}

Picture resized(Builder& builder, const Picture& input, Size size, Method method) {
  if (made_by<Conversion>(input) != nullptr && pixels_of(size) < pixels_of(input.size)) {
    Picture result = reduce_then_convert(builder, *input.origin, size, method);
    result.preferred = input.preferred;
    return result;
  }
  const Picture picture = debayered(builder, input);
  Picture result = resampled(builder, picture, size, picture.encoding.subsampling, method);
  if (pixels_of(size) > pixels_of(picture.size)) {
    result.origin = std::make_shared<const Origin>(Origin{builder.step(), picture, method});
  }
  return result;
}

Picture as_gray(Builder& builder, const Picture& picture) { return in_model(builder, picture, Model::gray); }

Picture as_rgb(Builder& builder, const Picture& picture) { return in_model(builder, picture, Model::rgb); }

Picture as_gray_or_rgb(Builder& builder, const Picture& picture) {
  return picture.encoding.model == Model::gray ? picture : as_rgb(builder, picture);
}

}  // namespace framelane::ops
