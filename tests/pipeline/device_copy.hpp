#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "backend/cuda/driver.hpp"

namespace framelane::test {

/// A host view's planes on the first GPU with the same strides, alignment and bytes between the rows. Each
/// allocation ends with the plane's last byte, so that a memory checker sees any access past it.
class DeviceCopy {
 public:
  explicit DeviceCopy(const View& host) : view_(host) {
    view_.memory = Memory::device;
    for (int i = 0; i < plane_count(host.type.format); ++i) {
      const PlaneShape shape = plane_shape(host.type, i);
      const std::ptrdiff_t last_row = host.planes[i].stride * (shape.rows - 1);
      std::uint8_t* lowest = host.planes[i].data + std::min<std::ptrdiff_t>(last_row, 0);
      std::uint8_t* start = lowest - reinterpret_cast<std::uintptr_t>(lowest) % 64;
      const std::span bytes(start, lowest + std::abs(last_row) + shape.row_bytes);
      planes_.push_back({bytes, cuda::upload(cuda::Gpu::get(0), std::as_bytes(bytes))});
      view_.planes[i].data = planes_.back().device.get() + (host.planes[i].data - start);
    }
  }

  [[nodiscard]] const View& view() const { return view_; }

  /// Brings back the bytes between the rows too.
  void copy_back() const {
    const cuda::Current current(cuda::Gpu::get(0));
    cuda::synchronise(nullptr);
    for (const Plane& plane : planes_) cuda::download(cuda::Gpu::get(0), plane.device.get(), plane.host);
  }

 private:
  struct Plane {
    std::span<std::uint8_t> host;
    std::shared_ptr<std::uint8_t> device;
  };

  View view_;
  std::vector<Plane> planes_;
};

}  // namespace framelane::test
