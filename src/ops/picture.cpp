#include "ops/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "framelane/error.hpp"

namespace framelane::ops {
namespace {

bool holds(Format format, const Picture& picture) {
  Encoding offered = Encoding::of({format, picture.size, picture.encoding.colour});
  if (offered.model == Model::rgb && offered.numbers == Numbers::counts && offered.bits > 8 &&
      picture.encoding.bits > 8) {
    offered.bits = picture.encoding.bits;
  }
  return offered == picture.encoding;
}

std::string describe(const Colour& colour, Subsampling subsampling) {
  const int matrix = colour.matrix == Matrix::bt601 ? 601 : colour.matrix == Matrix::bt709 ? 709 : 2020;
  const char* siting = !subsampling.across               ? ""
                       : colour.siting == Siting::centre ? ", chroma centred"
                       : colour.siting == Siting::left   ? ", chroma at the left"
                                                         : ", chroma at the top left";
  const char* hdr = colour.transfer == Transfer::pq ? " PQ" : colour.transfer == Transfer::hlg ? " HLG" : "";
  return fmt::format(", BT.{}{}, {} range{}", matrix, hdr, colour.range == Range::full ? "full" : "limited", siting);
}

}  // namespace

Encoding Encoding::of(const FrameType& type) {
  const Layout& layout = layout_of(type.format);
  return {.model = layout.model,
          .bits = layout.bits,
          .has_alpha = layout.has_alpha,
          .subsampling = {layout.half_width, layout.half_height},
          .colour = layout.model == Model::yuv ? resolved(type.colour, type.size) : Colour{},
          .red_x = layout.red_x,
          .red_y = layout.red_y,
          .numbers = layout.numbers};
}

FrameType Picture::type() const {
  std::vector<Format> candidates = formats();
  candidates.insert(candidates.begin(), packable == planes.front() ? preferred : unpacked(preferred));
  const auto format = std::ranges::find_if(candidates, [&](Format candidate) { return holds(candidate, *this); });
  if (format == candidates.end()) throw std::logic_error("a step made a picture that no format holds");
  return {*format, size, encoding.colour};
}

void check_counts(const Picture& picture, std::string_view step) {
  if (picture.encoding.numbers == Numbers::counts) return;
  throw UsageError(fmt::format("{} cannot take the {} of {}, which only an output can; put it earlier", step,
                               describe(picture.encoding.numbers), name(picture.type().format)));
}

std::string_view describe(Numbers numbers) {
  return numbers == Numbers::counts ? "counts" : numbers == Numbers::floats ? "floats" : "signed numbers";
}

std::string describe(const Picture& picture) {
  const Encoding& encoding = picture.encoding;
  return fmt::format("{} {}x{}{}{}", name(picture.type().format), picture.size.width, picture.size.height,
                     encoding.model == Model::yuv ? describe(encoding.colour, encoding.subsampling) : "",
                     encoding.numbers == Numbers::counts ? fmt::format(", counts 0 to {}", picture.peak()) : "");
}

}  // namespace framelane::ops
