#pragma once

#include <optional>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "framelane/jpeg.hpp"
#include "graph/graph.hpp"

namespace framelane {

/// Has a GPU encode one output's planes instead of storing them.
void encode_instead_of_storing(graph::Graph& graph, int output, const FrameType& type, int quality);

class Jpeg::Impl {
 public:
  Impl() = default;
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl();

  /// Drops the last frame, and returns what the next one's output is bound to: on the CPU a frame for its planes,
  /// and on a GPU the buffers that `encode_instead_of_storing` names.
  [[nodiscard]] const View& open(const FrameType& type, int quality, Device device);
  /// Says that the frame has been computed, or queued on this stream.
  void close(Stream stream);

  [[nodiscard]] std::span<const std::uint8_t> bytes();

 private:
  enum class State : std::uint8_t { empty, closed, finished };

  struct OnGpu {
    const cuda::Gpu& gpu;
    /// The file's size, and then its start.
    std::shared_ptr<std::uint8_t> pinned;
    std::shared_ptr<std::uint8_t> spill;
    cuda::Event done;
  };

  void wait();
  [[nodiscard]] std::span<const std::uint8_t> from_gpu(const OnGpu& buffers);

  State state_ = State::empty;
  Device device_;
  int quality_ = 0;
  Frame bound_;
  std::optional<OnGpu> on_gpu_;
  /// A file from libjpeg, or one that outgrew the pinned memory.
  std::vector<std::uint8_t> whole_;
  std::span<const std::uint8_t> file_;
};

}  // namespace framelane
