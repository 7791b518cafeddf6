#include "pipeline/engine.hpp"

#include <fmt/format.h>

#include "backend/cuda/driver.hpp"
#include "framelane/error.hpp"
#include "pipeline/memory.hpp"

namespace framelane {
namespace {

using Role = graph::Buffer::Role;

std::size_t own_bytes(const graph::Buffer& buffer) {
  return buffer.is_callers() ? 0 : padded_stride(buffer.shape) * buffer.shape.rows;
}

/// Moves a still to where the device can read it.
PlaneView keep_on(Device device, graph::Buffer& still) {
  if (device.kind == Device::Kind::cuda) {
    const Frame on_gpu(still.pixels.type(), Memory::device, device.index);
    copy(still.pixels, on_gpu);
    still.pixels = on_gpu;
  }
  return still.pixels.view().planes[still.plane];
}

}  // namespace

std::size_t working_bytes(std::span<const graph::Buffer> buffers) {
  std::size_t bytes = 0;
  for (const graph::Buffer& buffer : buffers) bytes += own_bytes(buffer);
  return bytes;
}

Engine::Engine(const FrameType& input, std::vector<graph::Buffer> buffers, Device device,
               std::unique_ptr<Executor> executor, std::vector<std::string> passes)
    : device_(device),
      buffers_(std::move(buffers)),
      bound_(buffers_.size()),
      executor_(std::move(executor)),
      passes_(std::move(passes)),
      purpose_{input, device, {}} {
  const auto scratch_bytes = [](const graph::Buffer& buffer) {
    return buffer.role == Role::scratch ? own_bytes(buffer) : 0;
  };
  std::size_t bytes = 0;
  for (const graph::Buffer& buffer : buffers_) bytes += scratch_bytes(buffer);
  memory_ = allocate_zeroed(bytes, device);
  std::uint8_t* next = memory_.get();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    bound_[i] = {next, static_cast<std::ptrdiff_t>(padded_stride(buffers_[i].shape))};
    next += scratch_bytes(buffers_[i]);
    if (buffers_[i].role == Role::previous) purpose_.shapes.push_back(buffers_[i].shape);
    if (buffers_[i].role == Role::still) bound_[i] = keep_on(device, buffers_[i]);
  }
}

void Engine::run(const View& input, std::span<const View> outputs, History& history, Stream stream,
                 const PassWatcher& watcher) {
  history.impl_->fit(purpose_);
  if (device_.kind == Device::Kind::cuda) {
    run_on_gpu(input, outputs, *history.impl_, stream, watcher);
  } else {
    execute(input, outputs, *history.impl_, stream, watcher);
  }
}

const View& Engine::on_gpu(const View& view, Frame& stand_in) const {
  if (view.memory != Memory::device) {
    if (stand_in.view().memory != Memory::device) stand_in = Frame(view.type, Memory::device, device_.index);
    return stand_in.view();
  }
  // A kernel that is handed a wrong address takes CUDA down for the whole process.
  if (const int holder = cuda::Gpu::holding(view.planes[0].data).index; holder != device_.index) {
    throw UsageError(fmt::format("a view is on cuda:{}, but the pipeline runs on {}", holder, name(device_)));
  }
  return view;
}

void Engine::run_on_gpu(const View& input, std::span<const View> outputs, History::Impl& history, Stream stream,
                        const PassWatcher& watcher) {
  const cuda::Current current(cuda::Gpu::get(device_.index));
  const View& device_input = on_gpu(input, staged_input_);
  staged_outputs_.resize(outputs.size());
  device_outputs_.resize(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) device_outputs_[i] = on_gpu(outputs[i], staged_outputs_[i]);

  bool touches_host = input.memory != Memory::device;
  if (touches_host) cuda::copy_async(input, device_input, stream);
  execute(device_input, device_outputs_, history, stream, watcher);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].memory == Memory::device) continue;
    cuda::copy_async(device_outputs_[i], outputs[i], stream);
    touches_host = true;
  }
  if (touches_host) cuda::synchronise(stream);
}

void Engine::execute(const View& input, std::span<const View> outputs, History::Impl& history, Stream stream,
                     const PassWatcher& watcher) {
  std::size_t remembered = 0;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const graph::Buffer& buffer = buffers_[i];
    if (buffer.role == Role::input) bound_[i] = input.planes[buffer.plane];
    if (buffer.role == Role::output) bound_[i] = outputs[buffer.frame].planes[buffer.plane];
    if (buffer.role == Role::previous) {
      bound_[i] = history.previous(remembered);
      bound_[i + 1] = history.next(remembered++);
    }
  }
  std::size_t pass = 0;
  const auto after_pass = [&] {
    watcher.after_each(pass, passes_[pass]);
    ++pass;
  };
  watcher.before_first();
  executor_->run(bound_, history.is_empty(), stream, std::ref(after_pass));
  history.advance();
}

}  // namespace framelane
