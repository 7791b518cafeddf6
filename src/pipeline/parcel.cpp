#include "pipeline/parcel.hpp"

#include <algorithm>
#include <utility>

#include "framelane/error.hpp"
#include "pipeline/memory.hpp"

namespace framelane {

Parcel::~Parcel() {
  try {
    wait();
  } catch (const Error&) {  // A GPU that has failed writes nothing more.
  }
}

View Parcel::open(const FrameType& type, std::size_t near_bytes, std::size_t all_bytes, Device device) {
  wait();
  whole_.clear();
  const bool is_on_gpu = device.kind == Device::Kind::cuda;
  if (device != device_ || near_bytes != near_bytes_ || all_bytes != all_bytes_) {
    device_ = {};
    done_.reset();
    if (is_on_gpu) done_.emplace(cuda::Gpu::get(device.index), cuda::Event::Waiting::spins);
    near_ = is_on_gpu ? allocate(near_bytes, Memory::pinned, device.index) : allocate(all_bytes, Memory::host, 0);
    spill_ = is_on_gpu ? allocate(all_bytes - near_bytes, Memory::device, device.index)
                       : std::shared_ptr<std::uint8_t>(near_, near_.get() + near_bytes);
    device_ = device;
    near_bytes_ = near_bytes;
    all_bytes_ = all_bytes;
  }
  return {type, {{{spill_.get()}, {near_.get()}}}, is_on_gpu ? Memory::device : Memory::host};
}

void Parcel::close(Stream stream) {
  if (!done_) return;
  const cuda::Current current(cuda::Gpu::get(device_.index));
  done_->record(stream);
  is_pending_ = true;
}

void Parcel::wait() {
  if (!std::exchange(is_pending_, false) || !done_) return;
  const cuda::Current current(cuda::Gpu::get(device_.index));
  done_->wait();
}

std::span<const std::uint8_t> Parcel::read(std::size_t bytes) {
  wait();
  if (!done_ || bytes <= near_bytes_) return {near_.get(), bytes};
  if (whole_.size() != bytes) {
    whole_.resize(bytes);
    std::copy_n(near_.get(), near_bytes_, whole_.begin());
    cuda::download(cuda::Gpu::get(device_.index), spill_.get(), std::span(whole_).subspan(near_bytes_));
  }
  return whole_;
}

}  // namespace framelane
