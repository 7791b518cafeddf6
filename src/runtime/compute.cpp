#include "runtime/compute.hpp"

#include <utility>

namespace framelane::runtime {
namespace {

/// Keeps an input, which may be a decoder's surface, until the work on it is done and the sinks have let go.
struct InFlight {
  InFlight(Frame frame, std::shared_ptr<const Result> queued) : input(std::move(frame)), result(std::move(queued)) {}
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;

  ~InFlight() {
    try {
      result->wait();         // A sink that failed has not.
    } catch (const Error&) {  // A broken GPU runs nothing, and the sinks report it.
    }
  }

  Frame input;
  std::shared_ptr<const Result> result;
};

}  // namespace

void Result::wait() const {
  if (!on_gpu) return;
  const cuda::Current current(*on_gpu->gpu);
  on_gpu->downloaded.wait();
}

Compute::Streams::Streams(const cuda::Gpu& device)
    : gpu(device),
      current(device),
      upload(cuda::make_stream(device)),
      compute(cuda::make_stream(device)),
      download(cuda::make_stream(device)),
      uploaded(device),
      computed(device) {}

Compute::Compute(const Setup& setup) : targets_(setup.targets()), pipeline_(setup.make_pipeline()) {
  if (setup.device().kind == Device::Kind::cuda) streams_.emplace(cuda::Gpu::get(setup.device().index));
}

Compute::~Compute() {
  if (!streams_) return;
  try {
    // After a failure, work that no sink will wait for may still be using the buffers.
    for (const auto& stream : {streams_->upload, streams_->compute, streams_->download})
      cuda::synchronise(stream.get());
  } catch (const Error&) {  // A broken GPU runs nothing, and the sinks report it.
  }
}

std::shared_ptr<const Result> Compute::operator()(io::Picture picture) {
  const FrameType type = picture.frame.type();
  // A new type makes the pipeline drop its kernels and state, which earlier frames may still be using.
  if (std::exchange(input_type_, type) != type && streams_) cuda::synchronise(streams_->compute.get());
  const std::shared_ptr<Result> result = results_.take(type, [&] { return allocate(type); });
  result->tags = picture.tags;
  if (streams_ && result->on_gpu) {
    renew_surfaces(*result);
    queue(picture.frame, *result, *streams_);
    return {std::make_shared<InFlight>(std::move(picture.frame), result), result.get()};
  }
  run(picture.frame, result->outputs, *result, nullptr);
  return result;
}

Result Compute::allocate(const FrameType& input) const {
  const std::vector<FrameType> types = pipeline_.output_types(input);
  Result result;
  for (const Target& target : targets_) result.jpegs.push_back(target.is_jpeg ? std::make_unique<Jpeg>() : nullptr);
  const auto make = [&](std::size_t i, Memory memory) {
    result.bytes += packed_bytes(types[i]);
    if (targets_[i].is_jpeg) return Frame(View{types[i]}, nullptr);
    return Frame(types[i], memory, streams_ ? streams_->gpu.index : 0);
  };
  if (!streams_) {
    for (std::size_t i = 0; i < types.size(); ++i) result.outputs.push_back(make(i, Memory::host));
    return result;
  }
  result.bytes += packed_bytes(input);
  Result::OnGpu buffers{&streams_->gpu, {}, {}, cuda::Event(streams_->gpu)};
  for (std::size_t i = 0; i < types.size(); ++i) {
    const bool borrowed = targets_[i].has_surfaces_for(types[i]);
    buffers.outputs.push_back(borrowed ? targets_[i].encoder->take_surface() : make(i, Memory::device));
    result.outputs.push_back(borrowed || targets_[i].is_null() ? buffers.outputs.back() : make(i, Memory::pinned));
  }
  result.on_gpu = std::move(buffers);
  return result;
}

/// An encoder keeps a surface for longer than its sink keeps the result.
void Compute::renew_surfaces(Result& result) const {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (!targets_[i].has_surfaces_for(result.outputs[i].type())) continue;
    result.outputs[i] = result.on_gpu.value().outputs[i] = targets_[i].encoder->take_surface();
  }
}

void Compute::queue(const View& input, Result& result, Streams& streams) {
  Result::OnGpu& buffers = result.on_gpu.value();
  const std::vector<Frame>& outputs = result.outputs;
  // A stream waits for an event as it was last recorded when `hold` was called, so all frames can share these two.
  const bool is_there = input.memory == Memory::device;
  if (!is_there) {
    if (buffers.input.view().memory != Memory::device)
      buffers.input = Frame(input.type, Memory::device, streams.gpu.index);
    cuda::copy_async(input, buffers.input, streams.upload.get());
    streams.uploaded.record(streams.upload.get());
    streams.uploaded.hold(streams.compute.get());
  }

  run(is_there ? input : buffers.input.view(), buffers.outputs, result, streams.compute.get());
  streams.computed.record(streams.compute.get());

  streams.computed.hold(streams.download.get());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].view().memory == Memory::pinned)
      cuda::copy_async(buffers.outputs[i], outputs[i], streams.download.get());
  }
  buffers.downloaded.record(streams.download.get());
}

void Compute::run(const View& input, const std::vector<Frame>& outputs, const Result& result, Stream stream) {
  receivers_.clear();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    receivers_.push_back(result.jpegs[i] ? Receiver(*result.jpegs[i]) : Receiver(outputs[i]));
  }
  pipeline_.run(input, receivers_, stream);
}

}  // namespace framelane::runtime
