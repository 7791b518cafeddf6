#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "io/histogram.hpp"
#include "io/picture.hpp"
#include "io/trace.hpp"

namespace framelane::io {

/// Times one stage of a run, in fixed memory. Any thread may use it. A repeated frame does not count.
///
/// A frame stays in a stage from the end of the one before, so its stays add up to its latency. What part of them is
/// not work is waiting.
class Meter {
 public:
  struct Label {
    StageKind kind = StageKind::read;
    std::string name{};
    /// The thread or stream. Stages that share one take turns.
    std::string lane{};
    /// Null if the run has none.
    Trace* trace = nullptr;
  };

  void set_label(Label label);

  /// Counts the work on a frame, and returns the trail that it goes on with. Several workers, numbered from 0, may
  /// share a stage.
  Trail add(const Tags& frame, Span work, int worker = 0);
  /// Counts work on frames that are already in it.
  void add(Span work);
  /// For a frame that has been kept until now.
  [[nodiscard]] Trail release(const Tags& frame);

  /// `running` is what it could have been busy for.
  [[nodiscard]] StageReport report(Seconds running) const;
  [[nodiscard]] Seconds worked() const;

 private:
  friend class Turn;

  [[nodiscard]] Trace::Place trace(Span work, int worker, const Tags* frame);

  mutable std::mutex mutex_;
  Label label_;
  Histogram work_;
  Seconds other_work_{};
  Seconds stays_{};
  int workers_ = 1;
};

/// Marks what this thread does during its life, as an NVTX range for Nsight. Without such a tool it costs nothing.
class NvtxRange {
 public:
  explicit NvtxRange(const char* name);
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange();
};

/// This thread's work on one frame, from now until `end` or its own end. The meter must keep its label meanwhile.
class Turn {
 public:
  /// The tags must outlive it.
  Turn(Meter& meter, const Tags& frame, int worker = 0);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  [[nodiscard]] Trail end();

 private:
  Meter& meter_;
  const Tags& frame_;
  int worker_;
  std::optional<NvtxRange> range_;
  Clock::time_point began_;
};

}  // namespace framelane::io
