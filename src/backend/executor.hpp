#pragma once

#include <functional>
#include <span>

#include "framelane/device.hpp"
#include "framelane/frame.hpp"

namespace framelane {

/// Is called once a pass has been computed or, on a GPU, queued.
using AfterPass = std::function<void()>;

/// Runs one plan on one device.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Does what `run` would have to do first for buffers that are aligned as these are, without touching them.
  virtual void prepare(std::span<const PlaneView> /*buffers*/) {}
  /// `buffers` has the memory of each of the plan's buffers, on this executor's device.
  virtual void run(std::span<const PlaneView> buffers, bool first_frame, Stream stream,
                   const AfterPass& after_pass) = 0;
};

}  // namespace framelane
