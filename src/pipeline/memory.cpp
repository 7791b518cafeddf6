#include "pipeline/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "backend/cuda/driver.hpp"
#include "framelane/error.hpp"
#include "image/layout.hpp"

namespace framelane {
namespace {

constexpr std::size_t line_bytes = 128;

/// A plane's addresses, with its rows in rising order.
struct Extent {
  std::intptr_t begin;
  std::intptr_t end;
  std::intptr_t stride;
  std::intptr_t row_bytes;
};

Extent extent_of(const View& view, int plane) {
  const PlaneShape shape = plane_shape(view.type, plane);
  const auto row_bytes = static_cast<std::intptr_t>(shape.row_bytes);
  const auto first_row = reinterpret_cast<std::intptr_t>(view.planes[plane].data);
  const std::intptr_t last_row = first_row + view.planes[plane].stride * (shape.rows - 1);
  return {std::min(first_row, last_row), std::max(first_row, last_row) + row_bytes,
          std::max(std::abs(view.planes[plane].stride), row_bytes), row_bytes};
}

bool overlap(const Extent& a, const Extent& b) {
  if (a.begin > b.begin) return overlap(b, a);
  if (a.end <= b.begin) return false;
  const std::intptr_t column = (b.begin - a.begin) % a.stride;
  return a.stride != b.stride || column < a.row_bytes || column + b.row_bytes > a.stride;
}

}  // namespace

std::size_t padded_stride(const PlaneShape& shape) {
  return (shape.row_bytes + line_bytes - 1) / line_bytes * line_bytes;
}

std::shared_ptr<std::uint8_t> allocate(std::size_t bytes, Memory memory, int gpu) {
  if (memory == Memory::device) return cuda::allocate_device(cuda::Gpu::get(gpu), bytes);
  if (memory == Memory::pinned) return cuda::allocate_pinned(cuda::Gpu::get(gpu), bytes);
  constexpr std::align_val_t alignment{line_bytes};
  auto* data = static_cast<std::uint8_t*>(operator new(bytes, alignment, std::nothrow));
  if (data == nullptr) throw Error(fmt::format("out of memory: could not get {} more bytes", bytes));
  return {data, [](std::uint8_t* owned) { operator delete(owned, alignment); }};
}

std::shared_ptr<std::uint8_t> allocate_zeroed(std::size_t bytes, Device device) {
  if (bytes == 0) return nullptr;
  if (device.kind != Device::Kind::cuda) {
    auto memory = allocate(bytes, Memory::host, 0);
    std::fill_n(memory.get(), bytes, 0);
    return memory;
  }
  const cuda::Gpu& gpu = cuda::Gpu::get(device.index);
  const cuda::Current current(gpu);
  auto memory = cuda::allocate_device(gpu, bytes);
  const auto stream = cuda::make_stream(gpu);
  cuda::zero_async(memory.get(), bytes, stream.get());
  cuda::synchronise(stream.get());
  return memory;
}

void check_view(const View& view) {
  check_size(view.type.size.width, view.type.size.height);
  for (int plane = 0; plane < plane_count(view.type.format); ++plane) {
    const PlaneShape shape = plane_shape(view.type, plane);
    const PlaneView& rows = view.planes[plane];
    if (rows.data == nullptr) {
      throw UsageError(fmt::format("plane {} of a {} view has no data", plane, name(view.type.format)));
    }
    if (shape.rows > 1 && static_cast<std::size_t>(std::abs(rows.stride)) < shape.row_bytes) {
      throw UsageError(fmt::format("plane {} of a {} view has a stride of {} bytes, but its rows take {}", plane,
                                   name(view.type.format), rows.stride, shape.row_bytes));
    }
  }
}

Device device_for(const View& view, Device chosen) {
  if (chosen.kind != Device::Kind::automatic) return chosen;
  return view.memory == Memory::device ? Device::cuda(cuda::Gpu::holding(view.planes[0].data).index) : Device::cpu();
}

bool overlap(const View& a, const View& b) {
  for (int i = 0; i < plane_count(a.type.format); ++i) {
    for (int j = 0; j < plane_count(b.type.format); ++j) {
      if (overlap(extent_of(a, i), extent_of(b, j))) return true;
    }
  }
  return false;
}

}  // namespace framelane
