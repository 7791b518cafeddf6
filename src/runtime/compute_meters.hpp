#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "io/meter.hpp"

namespace framelane::runtime {

/// Those of the stages between the reader and the sinks.
class ComputeMeters {
 public:
  explicit ComputeMeters(std::size_t targets) : downloads(targets) {}

  /// Comes before the first frame that counts. The trace may be null.
  void label(bool on_gpu, std::span<const std::string> targets, io::Trace* trace);
  /// Names it after the steps that it has by now. Only the thread that computes may ask.
  [[nodiscard]] io::Meter& pass(std::size_t index, const std::string& steps);

  /// Planning and compiling, at the start and whenever the frames change.
  Seconds compiling{};
  /// That and the first buffers.
  Seconds preparing{};
  io::Meter launch;
  io::Meter upload;
  std::deque<io::Meter> passes;
  /// One for each target.
  std::deque<io::Meter> downloads;

 private:
  friend class GpuMarks;

  bool on_gpu_ = false;
  io::Trace* trace_ = nullptr;
  std::vector<std::string> steps_;
  std::mutex counting_;
};

/// One frame's events on a GPU's streams, which time its stages there.
class GpuMarks {
 public:
  /// The arguments must outlive it.
  GpuMarks(const cuda::Gpu& gpu, ComputeMeters& meters)
      : gpu_(&gpu), meters_(&meters), origin_(cuda::Event::timed(gpu)) {}

  /// Starts a frame. Nothing else may be queued on `idle`, so that its event tells this thread's time.
  void start(Stream idle);
  /// With a meter it ends a stage, which began at the mark before. With a target that stage is for it alone.
  void mark(Stream stream, io::Meter* meter = nullptr, std::optional<std::size_t> target = {});
  /// Once a target's frame is complete, counts the stages that it has been through, and extends its trail by them. Any
  /// thread may call it.
  void count(std::size_t target, io::Tags& frame);

 private:
  struct Mark {
    cuda::Event event;
    io::Meter* meter = nullptr;
    std::optional<std::size_t> target{};
  };

  void count_those_for(std::optional<std::size_t> target, io::Tags& frame) const;

  const cuda::Gpu* gpu_;
  ComputeMeters* meters_;
  cuda::Event origin_;
  io::Clock::time_point started_;
  /// Those past `used_` are kept for later frames.
  std::vector<Mark> marks_;
  std::size_t used_ = 0;
  /// After the stages that all targets share, once one of them has counted those.
  std::optional<io::Trail> computed_;
};

}  // namespace framelane::runtime
