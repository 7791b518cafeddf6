#include "pipeline/jpeg.hpp"

#include <algorithm>
#include <cstring>

#include "codec/jpeg.hpp"
#include "framelane/error.hpp"

namespace framelane {
namespace {

/// The planes of a GPU's JPEG output. Its parcel starts with the file's size.
enum Part : std::uint8_t { spill_part = Parcel::spill_part, size_part = Parcel::near_part, host_part };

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

View Jpeg::Impl::open(const FrameType& type, int quality, Device device) {
  state_ = State::empty;
  quality_ = quality;
  is_on_gpu_ = device.kind == Device::Kind::cuda;
  if (!is_on_gpu_) {
    if (planes_.type() != type) planes_ = Frame(type);
    return planes_;
  }
  View view = parcel_.open(type, size_bytes + host_capacity(type), size_bytes + codec::most_jpeg_bytes(type), device);
  view.planes[host_part].data = view.planes[size_part].data + size_bytes;
  return view;
}

void Jpeg::Impl::close(Stream stream) {
  if (is_on_gpu_) parcel_.close(stream);
  state_ = State::closed;
}

void Jpeg::Impl::hold(std::span<const std::uint8_t> file) {
  file_.assign(file.begin(), file.end());
  is_on_gpu_ = false;
  state_ = State::finished;
}

std::span<const std::uint8_t> Jpeg::Impl::bytes() {
  if (state_ == State::empty) throw UsageError("this Jpeg holds no frame; pass it to Pipeline::run first");
  if (is_on_gpu_) {
    std::uint64_t size = 0;
    std::memcpy(&size, parcel_.read(sizeof size).data(), sizeof size);
    return parcel_.read(size_bytes + size).subspan(size_bytes);
  }
  if (state_ == State::closed) file_ = codec::compress_jpeg(planes_, quality_);
  state_ = State::finished;
  return file_;
}

Jpeg::Jpeg() : impl_(std::make_unique<Impl>()) {}
Jpeg::Jpeg(Jpeg&&) noexcept = default;
Jpeg& Jpeg::operator=(Jpeg&&) noexcept = default;
Jpeg::~Jpeg() = default;

std::span<const std::uint8_t> Jpeg::bytes() { return impl_->bytes(); }

}  // namespace framelane
