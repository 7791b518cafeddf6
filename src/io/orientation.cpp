#include "io/orientation.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "image/layout.hpp"

namespace framelane::io {
namespace {

/// Where the result's pixels lie in the stored plane.
struct Walk {
  const std::uint8_t* origin;
  std::ptrdiff_t across;
  std::ptrdiff_t down;
};

template <std::ptrdiff_t PixelBytes>
void gather(Walk from, PlaneView to, Size size) {
  // In strips, so that a transpose uses all of each cache line that it loads.
  constexpr int strip = 64;
  for (int left = 0; left < size.width; left += strip) {
    const int right = std::min(size.width, left + strip);
    for (int y = 0; y < size.height; ++y) {
      for (int x = left; x < right; ++x) {
        std::memcpy(to.data + y * to.stride + x * PixelBytes, from.origin + y * from.down + x * from.across,
                    PixelBytes);
      }
    }
  }
}

}  // namespace

Orientation Orientation::of(const std::int32_t* matrix) {
  if (matrix == nullptr) return {};
  // The matrix maps (x, y) to (ax + cy, bx + dy).
  const std::int64_t a = matrix[0];
  const std::int64_t b = matrix[1];
  const std::int64_t c = matrix[3];
  const std::int64_t d = matrix[4];
  if (std::abs(b) > std::abs(a)) return {true, c < 0, b < 0};
  return {false, a < 0, d < 0};
}

bool Orientation::suits(Format format) const {
  if (*this == Orientation{}) return true;
  const Layout& layout = layout_of(format);
  const bool shares_chroma_in_a_row = layout.half_width && plane_count(format) == 1;
  return layout.model != Model::bayer && !shares_chroma_in_a_row &&
         (!transpose || layout.half_width == layout.half_height);
}

FrameType Orientation::upright(FrameType stored) const {
  // The default matrix goes by the height at which the picture was coded.
  if (layout_of(stored.format).model == Model::yuv) stored.colour = resolved(stored.colour, stored.size);
  if (transpose) std::swap(stored.size.width, stored.size.height);
  if (!layout_of(stored.format).half_width) return stored;

  bool at_left = stored.colour.siting != Siting::centre;
  bool at_top = stored.colour.siting == Siting::top_left;
  if (transpose) std::swap(at_left, at_top);
  // Mirrored, the last chroma sample comes first. It covers one pixel of an odd side, and two of an even one.
  if (mirror_x) at_left = stored.size.width % 2 == 1;
  if (mirror_y) at_top = stored.size.height % 2 == 1;
  stored.colour.siting = !at_left ? Siting::centre : at_top ? Siting::top_left : Siting::left;
  return stored;
}

Frame Orientation::upright(const Frame& stored, FramePool& frames) const {
  if (*this == Orientation{}) return stored;
  Frame result = frames.take(upright(stored.type()));
  apply(stored, result);
  return result;
}

void Orientation::apply(const View& stored, const View& result) const {
  static constexpr std::array by_bytes{gather<1>, gather<2>, gather<3>, gather<4>,
                                       gather<5>, gather<6>, gather<7>, gather<8>};
  const Layout& layout = layout_of(result.type.format);
  for (int p = 0; p < plane_count(result.type.format); ++p) {
    const Size size = layout.channel_size(p, result.type.size);
    const auto pixel_bytes = static_cast<std::ptrdiff_t>(plane_shape(result.type, p).row_bytes / size.width);
    Walk walk{stored.planes[p].data, pixel_bytes, stored.planes[p].stride};
    if (transpose) std::swap(walk.across, walk.down);
    if (mirror_x) walk = {walk.origin + (size.width - 1) * walk.across, -walk.across, walk.down};
    if (mirror_y) walk = {walk.origin + (size.height - 1) * walk.down, walk.across, -walk.down};
    by_bytes.at(pixel_bytes - 1)(walk, result.planes[p], size);
  }
}

}  // namespace framelane::io
