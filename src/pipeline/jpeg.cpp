#include "pipeline/jpeg.hpp"

#include <algorithm>
#include <cstring>

#include "codec/jpeg.hpp"
#include "framelane/error.hpp"

namespace framelane {
namespace {

/// The planes of a GPU's JPEG output. The spill comes first, since that is the one whose GPU is checked.
enum Part : std::uint8_t { spill_part, host_part, size_part };

constexpr std::size_t size_bytes = 16;

/// Only noise needs more than its pixels do. Pinning room for the worst of it would take seven times as much.
std::size_t host_capacity(const FrameType& type) {
  return std::min(packed_bytes(type) + 1024, codec::most_jpeg_bytes(type));
}

}  // namespace

void encode_instead_of_storing(graph::Graph& graph, int output, const FrameType& type, int quality) {
  using Role = graph::Buffer::Role;
  const auto add_buffer = [&](Part part) {
    graph.buffers.push_back({Role::output, {}, output, part});
    return graph.buffers.size() - 1;
  };
  graph::Stage encode{graph::Encode{type.format, quality, add_buffer(host_part), add_buffer(spill_part),
                                    add_buffer(size_part), host_capacity(type)},
                      std::vector<graph::PlaneId>(plane_count(type.format)),
                      {}};
  std::erase_if(graph.stages, [&](const graph::Stage& stage) {
    const auto* store = stage.as<graph::Store>();
    if (store == nullptr) return false;
    const graph::Buffer& buffer = graph.buffers[store->buffer];
    if (buffer.role != Role::output || buffer.frame != output) return false;
    encode.inputs[buffer.plane] = stage.inputs.front();
    encode.step = stage.step;
    return true;
  });
  graph.stages.push_back(std::move(encode));
}

Jpeg::Impl::~Impl() {
  try {
    wait();
  } catch (const Error&) {  // A GPU that has failed writes nothing more.
  }
}

const View& Jpeg::Impl::open(const FrameType& type, int quality, Device device) {
  wait();
  state_ = State::empty;
  quality_ = quality;
  if (device == device_ && type == bound_.type()) return bound_.view();

  bound_ = {};
  on_gpu_.reset();
  device_ = device;
  if (device.kind == Device::Kind::cpu) {
    bound_ = Frame(type);
    return bound_.view();
  }
  const cuda::Gpu& gpu = cuda::Gpu::get(device.index);
  const OnGpu& buffers =
      on_gpu_.emplace(OnGpu{gpu, cuda::allocate_pinned(gpu, size_bytes + host_capacity(type)),
                            cuda::allocate_device(gpu, codec::most_jpeg_bytes(type) - host_capacity(type)),
                            cuda::Event(gpu, cuda::Event::Waiting::spins)});
  View view{.type = type, .memory = Memory::device};
  view.planes[spill_part].data = buffers.spill.get();
  view.planes[host_part].data = buffers.pinned.get() + size_bytes;
  view.planes[size_part].data = buffers.pinned.get();
  bound_ = Frame(view, nullptr);
  return bound_.view();
}

void Jpeg::Impl::close(Stream stream) {
  if (on_gpu_) {
    const cuda::Current current(on_gpu_->gpu);
    on_gpu_->done.record(stream);
  }
  state_ = State::closed;
}

void Jpeg::Impl::wait() {
  if (state_ != State::closed || !on_gpu_) return;
  const cuda::Current current(on_gpu_->gpu);
  on_gpu_->done.wait();
}

std::span<const std::uint8_t> Jpeg::Impl::bytes() {
  if (state_ == State::empty) throw UsageError("this Jpeg holds no frame; pass it to Pipeline::run first");
  if (state_ == State::closed) {
    wait();
    file_ = on_gpu_ ? from_gpu(*on_gpu_) : whole_ = codec::compress_jpeg(bound_, quality_);
    state_ = State::finished;
  }
  return file_;
}

std::span<const std::uint8_t> Jpeg::Impl::from_gpu(const OnGpu& buffers) {
  std::uint64_t size = 0;
  std::memcpy(&size, buffers.pinned.get(), sizeof size);
  const std::span start(buffers.pinned.get() + size_bytes, std::min<std::size_t>(size, host_capacity(bound_.type())));
  if (size == start.size()) return start;
  whole_.resize(size);
  std::ranges::copy(start, whole_.begin());
  cuda::download(buffers.gpu, buffers.spill.get(), std::span(whole_).subspan(start.size()));
  return whole_;
}

Jpeg::Jpeg() : impl_(std::make_unique<Impl>()) {}
Jpeg::Jpeg(Jpeg&&) noexcept = default;
Jpeg& Jpeg::operator=(Jpeg&&) noexcept = default;
Jpeg::~Jpeg() = default;

std::span<const std::uint8_t> Jpeg::bytes() { return impl_->bytes(); }

}  // namespace framelane
