#pragma once

#include <optional>

#include "io/trace.hpp"
#include "runtime/compute_meters.hpp"
#include "runtime/setup.hpp"

namespace framelane::runtime {

/// Names a run's stages, gathers their figures, and writes the report's and the trace's files.
class Timesheet {
 public:
  /// The setup and the context must outlive it. The run began at `origin`.
  Timesheet(const Setup& setup, io::Clock::time_point origin, io::Context& context);

  /// Comes once start-up can no longer fail, so that a mistake leaves no files. It throws if one cannot be made.
  void begin();
  [[nodiscard]] Seconds compiling() const { return compute_.compiling; }
  [[nodiscard]] ComputeMeters& compute() { return compute_; }

  /// These come in this order, once the run's threads have ended.
  void end() { ended_ = io::Clock::now(); }
  void add_stages(Report& report) const;
  void write(const Report& report);

  /// All of the run but for opening things, starting CUDA and compiling.
  [[nodiscard]] Seconds running() const {
    return ended_ - began_ + read_early_ - (compute_.preparing - prepared_early_);
  }

 private:
  const Setup& setup_;
  io::Context& context_;
  io::Clock::time_point origin_;
  io::Clock::time_point began_;
  io::Clock::time_point ended_;
  /// For the frames that start-up looked at.
  Seconds read_early_{};
  Seconds prepared_early_{};
  io::File* report_file_ = nullptr;
  std::optional<io::Trace> trace_;
  ComputeMeters compute_;
};

}  // namespace framelane::runtime
