#include "pipeline/history.hpp"

#include <cstring>
#include <utility>

#include "backend/cuda/driver.hpp"
#include "pipeline/memory.hpp"

namespace framelane {

void History::Impl::fit(const Purpose& purpose) {
  if (purpose == purpose_) return;
  *this = {};
  for (const PlaneShape& shape : purpose.shapes) {
    offsets_.push_back(side_bytes_);
    side_bytes_ += padded_stride(shape) * shape.rows;
  }
  // Zeroed, because the first frame reads what nothing has written, and then ignores it.
  memory_ = allocate_zeroed(2 * side_bytes_, purpose.device);
  purpose_ = purpose;
}

void History::Impl::advance() {
  side_ = 1 - side_;
  ++frames_;
  can_rewind_ = true;
}

PlaneView History::Impl::view(std::size_t plane, int side) const {
  return {memory_.get() + side * side_bytes_ + offsets_[plane],
          static_cast<std::ptrdiff_t>(padded_stride(purpose_.shapes[plane]))};
}

History::History() : impl_(std::make_unique<Impl>()) {}
History::History(History&&) noexcept = default;
History& History::operator=(History&&) noexcept = default;
History::~History() = default;

History History::copy(Stream stream) const {
  History twin;
  *twin.impl_ = *impl_;
  if (!impl_->memory_) return twin;
  const Device device = impl_->purpose_.device;
  const std::size_t bytes = 2 * impl_->side_bytes_;
  if (device.kind == Device::Kind::cuda) {
    twin.impl_->memory_ = allocate(bytes, Memory::device, device.index);
    const cuda::Current current(cuda::Gpu::get(device.index));
    cuda::copy_async(impl_->memory_.get(), twin.impl_->memory_.get(), bytes, stream);
  } else {
    twin.impl_->memory_ = allocate(bytes, Memory::host, 0);
    std::memcpy(twin.impl_->memory_.get(), impl_->memory_.get(), bytes);
  }
  return twin;
}

void History::rewind() {
  if (!std::exchange(impl_->can_rewind_, false)) return;
  impl_->side_ = 1 - impl_->side_;
  --impl_->frames_;
}

void History::clear() {
  impl_->frames_ = 0;
  impl_->can_rewind_ = false;
}

}  // namespace framelane
