#include "framelane/gpu.hpp"

#include "backend/cuda/driver.hpp"

namespace framelane {

std::shared_ptr<std::uint8_t> allocate_on_gpu(std::size_t bytes, int gpu) {
  return cuda::allocate_device(cuda::Gpu::get(gpu), bytes);
}

void wait_for_gpu(int gpu) { cuda::Gpu::get(gpu).synchronise(); }

struct Fence::Impl {
  explicit Impl(int index) : gpu(cuda::Gpu::get(index)), event(gpu, cuda::Event::Waiting::spins) {}

  const cuda::Gpu& gpu;
  cuda::Event event;
};

Fence::Fence(int gpu) : impl_(std::make_unique<Impl>(gpu)) {}
Fence::Fence(Fence&&) noexcept = default;
Fence& Fence::operator=(Fence&&) noexcept = default;
Fence::~Fence() = default;

void Fence::place(Stream stream) {
  const cuda::Current current(impl_->gpu);
  impl_->event.record(stream);
}

void Fence::hold(Stream stream) const {
  const cuda::Current current(impl_->gpu);
  impl_->event.hold(stream);
}

void Fence::wait() const {
  const cuda::Current current(impl_->gpu);
  impl_->event.wait();
}

}  // namespace framelane
