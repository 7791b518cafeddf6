#pragma once

#include <fmt/format.h>
#include <nppi.h>

#include <opencv2/core.hpp>

#include "framelane/error.hpp"
#include "npp_ways.hpp"

/// What NPP's ways are made of.
namespace framelane::bench {

/// Positive statuses are only warnings, and the check of the output shows whether one mattered.
inline void check(NppStatus status) {
  if (status < 0) throw Error(fmt::format("NPP status {}", static_cast<int>(status)));
}

/// One plane on the GPU, as NPP's arguments.
struct Image {
  Npp8u* data = nullptr;
  int step = 0;
  NppiSize size{};
  /// Null for a view's plane.
  std::shared_ptr<std::uint8_t> owner{};

  [[nodiscard]] NppiRect whole() const { return {0, 0, size.width, size.height}; }
  template <class Sample>
  [[nodiscard]] Sample* as() const {
    return reinterpret_cast<Sample*>(data);
  }
  [[nodiscard]] int pixel_bytes() const { return step / size.width; }
};

inline Image image_of(const View& view, int plane = 0) {
  const int divisor = plane_shape(view.type, plane).rows == view.type.size.height ? 1 : 2;
  return {view.planes[plane].data,
          static_cast<int>(view.planes[plane].stride),
          {view.type.size.width / divisor, view.type.size.height / divisor}};
}

inline Image make_image(Size size, int pixel_bytes = 1) {
  // NPP's kernels load whole words, and some of those reach past the last row's end.
  constexpr std::size_t slack = 512;
  auto owner = allocate_on_gpu(static_cast<std::size_t>(size.width) * size.height * pixel_bytes + slack);
  return {owner.get(), size.width * pixel_bytes, {size.width, size.height}, owner};
}

inline Image upload(const cv::Mat& pixels) {
  Image image = make_image({pixels.cols, pixels.rows}, static_cast<int>(pixels.elemSize()));
  check(cudaMemcpy(image.data, pixels.data, pixels.total() * pixels.elemSize(), cudaMemcpyHostToDevice));
  check(cudaDeviceSynchronize());
  return image;
}

/// Something that NPP does from one plane to another.
using Step = std::function<void(const Image& in, const Image& out)>;

inline Way way(std::string name, const Step& step) {
  return {std::move(name), [step](const View& in, const View& out) { step(image_of(in), image_of(out)); }};
}

/// Runs the steps in turn, through two grey planes of the given size.
inline Step chain(Size size, const std::vector<Step>& steps) {
  return [steps, between = std::array{make_image(size), make_image(size)}](const Image& in, const Image& out) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      steps[i](i == 0 ? in : between[(i - 1) % 2], i + 1 == steps.size() ? out : between[i % 2]);
    }
  };
}

/// From a picture of RGB bytes to planar 4:2:0 of any size, converting before the resize. It makes BT.601, as NPP has
/// no other matrix from packed to planar.
[[nodiscard]] std::function<void(const Image& rgb, const View& out)> convert_and_resize(
    const Case& job, const NppStreamContext& context);

[[nodiscard]] Step under_mask(bool erodes, const cv::Mat& shape, const NppStreamContext& context);

/// For the jobs that `npp_ways` does not know itself.
[[nodiscard]] std::vector<Way> npp_step_ways(const Case& job, const View& sample, const NppStreamContext& context);

}  // namespace framelane::bench
