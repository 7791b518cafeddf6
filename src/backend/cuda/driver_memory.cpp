#include <fmt/format.h>

#include <algorithm>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/driver_api.hpp"
#include "framelane/error.hpp"

namespace framelane::cuda {
namespace {

/// CUDA refuses to allocate nothing.
std::size_t at_least_one(std::size_t bytes) { return std::max<std::size_t>(bytes, 1); }

[[noreturn]] void out_of_memory(const Gpu& gpu, std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(api().memory_info(&free, &total), "measure the GPU's memory after running out of it");
  throw Error(fmt::format("cuda:{} ({}) is out of memory: {} bytes were asked for, and {} of its {} are free",
                          gpu.index, gpu.name, bytes, free, total));
}

/// A plain copy would go through the default stream, and may return before the bytes arrive.
void copy_alone(const Gpu& gpu, const void* from, void* to, std::size_t bytes) {
  const auto stream = make_stream(gpu);
  const Current current(gpu);
  const BesideCapture beside_capture;
  copy_async(from, to, bytes, stream.get());
  synchronise(stream.get());
}

PlaneView upside_down(PlaneView plane, int rows) { return {plane.data + (rows - 1) * plane.stride, -plane.stride}; }

/// False if CUDA will not take these strides, as it need not for very long ones or within a device.
bool copy_strided(PlaneView from, PlaneView to, PlaneShape shape, Stream stream) {
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = unified_address(from.data);
  copy.srcPitch = from.stride;
  copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.dstDevice = unified_address(to.data);
  copy.dstPitch = to.stride;
  copy.WidthInBytes = shape.row_bytes;
  copy.Height = shape.rows;
  const CUresult status = api().copy_2d(&copy, stream);
  if (status == CUDA_ERROR_INVALID_VALUE) return false;
  check(status, "copy a frame");
  return true;
}

void copy_plane(PlaneView from, PlaneView to, PlaneShape shape, Stream stream) {
  if (from.stride < 0 && to.stride < 0) {
    from = upside_down(from, shape.rows);
    to = upside_down(to, shape.rows);
  }
  const auto tight = static_cast<std::ptrdiff_t>(shape.row_bytes);
  if (from.stride == tight && to.stride == tight) {
    copy_async(from.data, to.data, shape.row_bytes * shape.rows, stream);
    return;
  }
  if (from.stride >= tight && to.stride >= tight && copy_strided(from, to, shape, stream)) return;
  for (int y = 0; y < shape.rows; ++y) {
    copy_async(from.data + y * from.stride, to.data + y * to.stride, shape.row_bytes, stream);
  }
}

}  // namespace

std::shared_ptr<std::uint8_t> allocate_device(const Gpu& gpu, std::size_t bytes) {
  const Current current(gpu);
  const BesideCapture beside_capture;
  CUdeviceptr address = 0;
  const CUresult status = api().allocate_device(&address, at_least_one(bytes));
  if (status == CUDA_ERROR_OUT_OF_MEMORY) out_of_memory(gpu, bytes);
  check(status, "allocate GPU memory");
  auto* memory = reinterpret_cast<std::uint8_t*>(address);  // NOLINT(performance-no-int-to-ptr)
  return owned(gpu, memory, [](void* released) { api().free_device(unified_address(released)); });
}

std::shared_ptr<std::uint8_t> allocate_pinned(const Gpu& gpu, std::size_t bytes) {
  const Current current(gpu);
  const BesideCapture beside_capture;
  void* memory = nullptr;
  check(api().allocate_pinned(&memory, at_least_one(bytes), CU_MEMHOSTALLOC_PORTABLE),
        fmt::format("allocate {} bytes of pinned host memory", bytes));
  return owned(gpu, static_cast<std::uint8_t*>(memory), api().free_pinned);
}

std::shared_ptr<std::uint8_t> upload(const Gpu& gpu, std::span<const std::byte> bytes) {
  auto memory = allocate_device(gpu, bytes.size());
  if (!bytes.empty()) copy_alone(gpu, bytes.data(), memory.get(), bytes.size());
  return memory;
}

void download(const Gpu& gpu, const std::uint8_t* from, std::span<std::uint8_t> to) {
  copy_alone(gpu, from, to.data(), to.size());
}

void copy_async(const View& from, const View& to, Stream stream) {
  const BesideCapture beside_capture;  // A copy of pageable memory may wait.
  const int planes = plane_count(from.type.format);
  for (int plane = 0; plane < planes; ++plane) {
    copy_plane(from.planes[plane], to.planes[plane], plane_shape(from.type, plane), stream);
  }
}

void copy_async(const void* from, void* to, std::size_t bytes, Stream stream) {
  check(api().copy(unified_address(to), unified_address(from), bytes, stream), "copy memory");
}

void zero_async(void* device_memory, std::size_t bytes, Stream stream) {
  check(api().fill(unified_address(device_memory), 0, bytes, stream), "clear GPU memory");
}

}  // namespace framelane::cuda
