// A flood works on a copy of the whole plane, before the strips start. Its rows are then copied out.

#include <memory>

#include "backend/cpu/fetch.hpp"

namespace framelane::cpu {
namespace {

/// The plane with a frame of zeros around it, so that every pixel has eight neighbours.
class FramedPlane {
 public:
  explicit FramedPlane(Size size) : size_(size), stride_(size.width + 2), pixels_(stride_ * (size.height + 2)) {}

  [[nodiscard]] std::uint8_t* row(int y) { return &pixels_[(y + 1) * stride_ + 1]; }

  /// `stack` has room for an index for each pixel.
  void flood(PlaneView in, std::uint32_t* stack) {
    for (int y = 0; y < size_.height; ++y) std::memcpy(row(y), in.data + y * in.stride, size_.width);
    const std::array<std::ptrdiff_t, 8> around{-stride_ - 1, -stride_, -stride_ + 1, -1, 1,
                                               stride_ - 1,  stride_,  stride_ + 1};
    std::uint8_t* const first = pixels_.data();
    std::uint8_t* const end = first + pixels_.size();
    const auto next_weak = [end](std::uint8_t* from) {
      return static_cast<std::uint8_t*>(std::memchr(from, kernels::weak_pixel, end - from));
    };
    for (std::uint8_t* seed = next_weak(first); seed != nullptr; seed = next_weak(seed + 1)) {
      int neighbours = 0;
      for (const std::ptrdiff_t offset : around) neighbours |= seed[offset];
      if ((neighbours & kernels::strong_pixel) == 0) continue;
      std::uint32_t* top = stack;
      const auto take = [&](std::uint8_t* pixel) {
        *pixel = kernels::strong_pixel;
        *top++ = static_cast<std::uint32_t>(pixel - first);
      };
      for (take(seed); top != stack;) {
        std::uint8_t* const pixel = first + *--top;
        for (const std::ptrdiff_t offset : around) {
          if (pixel[offset] == kernels::weak_pixel) take(pixel + offset);
        }
      }
    }
  }

 private:
  Size size_;
  std::ptrdiff_t stride_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace

Node node_of(const graph::Flood& flood, const Fetched& pixels) {
  const auto plane = std::make_shared<FramedPlane>(pixels.from.size);
  Node node = node_reading(pixels.buffer, [=](PlaneView /*in*/, int y, std::uint8_t* out) {
    std::memcpy(out, plane->row(y), pixels.from.size.width);
  });
  node.start = [=](std::span<const PlaneView> buffers) {
    plane->flood(buffers[pixels.buffer], reinterpret_cast<std::uint32_t*>(buffers[flood.scratch].data));
  };
  return node;
}

}  // namespace framelane::cpu
