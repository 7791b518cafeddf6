#include "framelane/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "backend/cuda/driver.hpp"
#include "framelane/error.hpp"
#include "image/layout.hpp"
#include "pipeline/memory.hpp"

namespace framelane {

View View::of(const FrameType& type, const void* data, std::ptrdiff_t stride, Memory memory) {
  check_size(type.size.width, type.size.height);
  if (stride < 0 && plane_count(type.format) > 1) {
    throw UsageError(fmt::format("a bottom-up {} view needs each of its planes set", name(type.format)));
  }
  View view{.type = type, .memory = memory};
  // One View type serves inputs and outputs, and an input is never written.
  auto* next = static_cast<std::uint8_t*>(const_cast<void*>(data));
  const std::array<std::ptrdiff_t, 3> strides = plane_strides(type, stride);
  for (int plane = 0; plane < plane_count(type.format); ++plane) {
    if (plane > 0) next += strides[plane - 1] * plane_shape(type, plane - 1).rows;
    view.planes[plane] = {next, strides[plane]};
  }
  return view;
}

Frame::Frame(const FrameType& type, Memory memory, int gpu) : view_{.type = type, .memory = memory} {
  check_size(type.size.width, type.size.height);
  std::array<std::size_t, 4> offsets{};
  const int planes = plane_count(type.format);
  for (int plane = 0; plane < planes; ++plane) {
    const PlaneShape shape = plane_shape(type, plane);
    view_.planes[plane].stride = static_cast<std::ptrdiff_t>(padded_stride(shape));
    offsets[plane + 1] = offsets[plane] + padded_stride(shape) * shape.rows;
  }
  auto pixels = allocate(offsets[planes], memory, gpu);
  for (int plane = 0; plane < planes; ++plane) view_.planes[plane].data = pixels.get() + offsets[plane];
  owner_ = std::move(pixels);
}

void copy(const View& from, const View& to) {
  check_view(from);
  check_view(to);
  if (from.type.format != to.type.format || from.type.size != to.type.size) {
    throw UsageError(fmt::format("cannot copy {} into {}", name(from.type), name(to.type)));
  }
  if (from.memory == Memory::device || to.memory == Memory::device) {
    const View& on_device = from.memory == Memory::device ? from : to;
    const cuda::Current current(cuda::Gpu::holding(on_device.planes[0].data));
    cuda::copy_async(from, to, nullptr);
    cuda::synchronise(nullptr);
    return;
  }
  for (int plane = 0; plane < plane_count(from.type.format); ++plane) {
    const PlaneShape shape = plane_shape(from.type, plane);
    const PlaneView& source = from.planes[plane];
    const PlaneView& target = to.planes[plane];
    for (int y = 0; y < shape.rows; ++y) {
      std::memcpy(target.data + y * target.stride, source.data + y * source.stride, shape.row_bytes);
    }
  }
}

}  // namespace framelane
