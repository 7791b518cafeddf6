#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/executor.hpp"
#include "framelane/pipeline.hpp"
#include "graph/graph.hpp"
#include "pipeline/history.hpp"

namespace framelane {

/// An executor on its device, with the memory that it keeps between passes.
class Engine {
 public:
  /// `passes` has the steps of each, for a watcher.
  Engine(const FrameType& input, std::vector<graph::Buffer> buffers, Device device, std::unique_ptr<Executor> executor,
         std::vector<std::string> passes);

  /// Compiles for views that are aligned as Frames are.
  void prepare() { executor_->prepare(bound_); }
  /// The views must have the types that the plan was made for.
  void run(const View& input, std::span<const View> outputs, History& history, Stream stream,
           const PassWatcher& watcher = {});

 private:
  void run_on_gpu(const View& input, std::span<const View> outputs, History::Impl& history, Stream stream,
                  const PassWatcher& watcher);
  void execute(const View& input, std::span<const View> outputs, History::Impl& history, Stream stream,
               const PassWatcher& watcher);
  /// The view itself if it is on the GPU, or else a frame there that stands in for it.
  const View& on_gpu(const View& view, Frame& stand_in) const;

  Device device_;
  std::vector<graph::Buffer> buffers_;
  std::vector<PlaneView> bound_;
  std::unique_ptr<Executor> executor_;
  std::vector<std::string> passes_;
  std::shared_ptr<std::uint8_t> memory_;
  History::Impl::Purpose purpose_;

  Frame staged_input_;
  std::vector<Frame> staged_outputs_;
  std::vector<View> device_outputs_;
};

/// The bytes that an Engine and its History keep for these buffers.
[[nodiscard]] std::size_t working_bytes(std::span<const graph::Buffer> buffers);

}  // namespace framelane
