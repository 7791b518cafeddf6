#include "ops/recolour.hpp"

#include <array>
#include <cmath>

#include "ops/arithmetic.hpp"
#include "ops/sampling.hpp"
#include "ops/tone_mapping.hpp"

namespace framelane::ops {
namespace {

/// One output channel from the input's. Grey, R, G, B and Y run from 0 to 1, and U and V from -0.5 to 0.5.
using Row = std::array<double, 3>;
using Rows = std::array<Row, 3>;

constexpr Rows identity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

Row luma_weights(Matrix matrix) {
  if (matrix == Matrix::bt709) return {0.2126, 0.7152, 0.0722};
  if (matrix == Matrix::bt2020) return {0.2627, 0.6780, 0.0593};
  return {0.299, 0.587, 0.114};
}

Rows from_rgb(const Encoding& to) {
  if (to.model == Model::rgb) return identity;
  const auto [r, g, b] = luma_weights(to.colour.matrix);
  return {{{r, g, b}, {-r / (2 - 2 * b), -g / (2 - 2 * b), 0.5}, {0.5, -g / (2 - 2 * r), -b / (2 - 2 * r)}}};
}

Rows to_rgb(const Encoding& from) {
  if (from.model == Model::rgb) return identity;
  const auto [r, g, b] = luma_weights(from.colour.matrix);
  return {{{1, 0, 2 - 2 * r}, {1, -b * (2 - 2 * b) / g, -r * (2 - 2 * r) / g}, {1, 2 - 2 * b, 0}}};
}

Rows transform(const Encoding& from, const Encoding& to) {
  if (!mixes_channels(from, to)) return from.model == Model::gray ? Rows{identity[0]} : identity;
  const Rows first = to_rgb(from);
  const Rows second = from_rgb(to);
  Rows product{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 3; ++column) {
      for (std::size_t k = 0; k < 3; ++k) product[row][column] += second[row][k] * first[k][column];
    }
  }
  return product;
}

/// A channel's count is `zero + span * value`.
struct Counts {
  int zero = 0;
  int span = 0;
};

Counts counts_of(const Encoding& encoding, std::size_t channel) {
  const int unit = 1 << (encoding.bits - 8);
  const bool chroma = encoding.model == Model::yuv && channel > 0;
  if (encoding.colour.range != Range::limited) return {chroma ? 128 * unit : 0, peak_of(encoding.bits)};
  return chroma ? Counts{128 * unit, 224 * unit} : Counts{16 * unit, 219 * unit};
}

std::vector<Term> terms_of(const Picture& picture, const Encoding& to, std::size_t index) {
  const Encoding& from = picture.encoding;
  const Row row = transform(from, to)[index];
  const Counts out = counts_of(to, index);
  std::vector<Term> terms;
  for (const PlaneId plane : picture.planes) {
    const Counts in = counts_of(from, terms.size());
    terms.push_back({plane, row[terms.size()] * out.span / in.span, in.zero});
  }
  return terms;
}

PlaneId channel(Builder& builder, const Picture& picture, const Encoding& to, std::size_t index) {
  const Encoding& from = picture.encoding;
  const std::vector<Term> terms = terms_of(picture, to, index);
  const int zero = counts_of(to, index).zero;
  const bool quick = from.model == Model::rgb && to.model != Model::rgb && from.bits == 8 && to.bits == 8;
  if (!quick) return weighted_sum(builder, terms, zero, to.bits);
  const bool as_in_jpeg = to.model == Model::yuv && to.colour.range == Range::full;
  return (as_in_jpeg ? fine_weighted_sum : quick_weighted_sum)(builder, terms, zero);
}

Planes channels(Builder& builder, const Picture& picture, const Encoding& to) {
  const PlaneId first = channel(builder, picture, to, 0);
  if (to.model == Model::gray) return {first};
  if (to.model == Model::rgb && picture.encoding.model == Model::gray) return {first, first, first};
  return {first, channel(builder, picture, to, 1), channel(builder, picture, to, 2)};
}

/// From one YUV matrix to another. Luma needs chroma at every pixel, but chroma needs no luma and keeps its size.
Planes channels_in_other_matrix(Builder& builder, const Picture& picture, const Encoding& to) {
  Planes planes{channel(builder, resampled(builder, picture, picture.size, {}), to, 0)};
  for (const std::size_t index : {1, 2}) {
    std::vector<Term> terms = terms_of(picture, to, index);
    terms[0] = {terms[1].plane, 0};
    planes.push_back(weighted_sum(builder, terms, counts_of(to, index).zero, to.bits));
  }
  return planes;
}

std::optional<PlaneId> alpha(Builder& builder, const Picture& picture, const Encoding& to) {
  if (!to.has_alpha) return std::nullopt;
  if (picture.alpha) return with_bits(builder, *picture.alpha, picture.encoding.bits, to.bits);
  return builder.make(graph::Fill{peak_of(to.bits)}, {}, {picture.size, depth_of(to.bits)});
}

/// HDR that has all its chroma, as SDR RGB.
Picture as_sdr(Builder& builder, const Picture& picture, int bits) {
  Planes signal;
  for (std::size_t index = 0; index < 3; ++index) {
    std::vector<Term> terms = terms_of(picture, {Model::rgb, hdr_signal_bits}, index);
    // Each sum has its own precision. A weight for luma that is exact in all three keeps greys neutral.
    terms[0].weight = std::round(terms[0].weight * 256) / 256;
    signal.push_back(weighted_sum(builder, terms, 0, hdr_signal_bits));
  }
  return {.encoding = {Model::rgb, bits},
          .size = picture.size,
          .planes = tone_mapped(builder, signal, picture.encoding.colour.transfer, bits),
          .preferred = picture.preferred};
}

}  // namespace

bool mixes_channels(const Encoding& from, const Encoding& to) {
  if (from.colour.transfer != to.colour.transfer) return true;
  if (from.model == Model::gray || (from.model == Model::yuv && to.model == Model::gray)) return false;
  return from.model != to.model || from.colour.matrix != to.colour.matrix;
}

int black_of(const Encoding& encoding, std::size_t channel) { return counts_of(encoding, channel).zero; }

Picture recoloured(Builder& builder, Picture picture, const Encoding& target) {
  const bool mixes = mixes_channels(picture.encoding, target);
  const bool changes_matrix = mixes && picture.encoding.model == Model::yuv && target.model == Model::yuv &&
                              picture.encoding.colour.transfer == target.colour.transfer;
  if (mixes && !changes_matrix) picture = resampled(builder, picture, picture.size, {});
  if (picture.encoding.colour.transfer != target.colour.transfer) picture = as_sdr(builder, picture, target.bits);
  Encoding encoding = target;
  if (target.model == Model::yuv) {
    encoding.subsampling = picture.encoding.subsampling;
    encoding.colour.siting = picture.encoding.model == Model::yuv ? picture.encoding.colour.siting : Siting::centre;
  }
  const Planes planes = (changes_matrix ? channels_in_other_matrix : channels)(builder, picture, target);
  return {encoding, picture.size, planes, alpha(builder, picture, target), picture.preferred};
}

}  // namespace framelane::ops
