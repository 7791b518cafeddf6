#pragma once

#include <span>

#include "framelane/device.hpp"
#include "framelane/frame.hpp"

namespace framelane {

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
  virtual void run(std::span<const PlaneView> buffers, bool first_frame, Stream stream) = 0;
};

}  // namespace framelane
