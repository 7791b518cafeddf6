#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/executor.hpp"
#include "graph/graph.hpp"

namespace framelane {

/// An executor on its device, with the memory that it keeps between passes and between frames.
class Engine {
 public:
  Engine(std::vector<graph::Buffer> buffers, Device device, std::unique_ptr<Executor> executor);

  /// The views must have the types that the plan was made for.
  void run(const View& input, std::span<const View> outputs, Stream stream);
  void reset() { first_frame_ = true; }

 private:
  void run_on_gpu(const View& input, std::span<const View> outputs, Stream stream);
  void execute(const View& input, std::span<const View> outputs, Stream stream);
  /// The view itself if it is on the GPU, or else a frame there that stands in for it.
  const View& on_gpu(const View& view, Frame& stand_in) const;

  Device device_;
  std::vector<graph::Buffer> buffers_;
  std::vector<PlaneView> bound_;
  std::unique_ptr<Executor> executor_;
  std::shared_ptr<std::uint8_t> memory_;
  bool first_frame_ = true;

  Frame staged_input_;
  std::vector<Frame> staged_outputs_;
  std::vector<View> device_outputs_;
};

/// The bytes that an Engine keeps for these buffers.
[[nodiscard]] std::size_t working_bytes(std::span<const graph::Buffer> buffers);

}  // namespace framelane
