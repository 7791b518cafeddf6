#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "framelane/device.hpp"
#include "framelane/format.hpp"

namespace framelane {

using Seconds = std::chrono::duration<double>;

/// From a frame's arrival. The percentiles are at most 2% above the true ones, and never below.
struct Latency {
  Seconds p50{};
  Seconds p99{};
  Seconds max{};
};

/// Frames that did not reach an output, by where they were lost.
struct Drops {
  /// The camera's numbering skipped them.
  std::int64_t missed = 0;
  /// They came from the camera with a part missing.
  std::int64_t incomplete = 0;
  /// The pipeline was busy, and took a newer frame.
  std::int64_t compute = 0;
  /// The output was busy, paused or not connected.
  std::int64_t output = 0;

  [[nodiscard]] std::int64_t total() const { return missed + incomplete + compute + output; }
};

/// At the end of a run its frames, drops and those left out add up to the frames that came in.
struct OutputReport {
  /// Without any password.
  std::string name{};
  /// Of the first frame that it took.
  FrameType type{};
  /// Such as "H.264 by x264" or "a list". Empty for pictures that are stored as they are.
  std::string encoder{};
  std::int64_t frames = 0;
  Drops dropped{};
  /// Frames that were in no spell of the job's trigger.
  std::int64_t left_out = 0;
  /// Until the frame was handed to the system, or was ready to be shown.
  Latency latency{};
};

struct Progress {
  /// Frames that the slowest output has taken. Previews count only if there is no other.
  std::int64_t frames = 0;
  /// An estimate, where the input gives one.
  std::optional<std::int64_t> total{};
  /// Since start-up ended.
  Seconds elapsed{};
  /// Whether the input does not wait, so that frames may be dropped.
  bool is_live = false;
  /// The selected frames, and those that the camera missed or sent incomplete.
  std::int64_t frames_in = 0;
  /// How often the camera was lost and came back.
  int reconnections = 0;
  /// For a live input, until a frame's results were complete on the device that made them.
  std::optional<Latency> computed{};
  /// In the job's order. Empty during start-up, and if a live run is stopped then.
  std::vector<OutputReport> outputs{};
  /// What the user should know, a sentence each. New ones are added at the end.
  std::vector<std::string> notes{};
};

struct Report : Progress {
  Device device{};
  /// Opening the input, starting CUDA, and the first frame, for which kernels are compiled.
  Seconds start_up{};
  /// What decoded the input, if it is compressed video: `software`, `NVDEC`, `NVDEC x7` for seven decoders at once,
  /// or such as `NVDEC and software`. A note says why a run on a GPU decoded in software.
  std::string decoder{};
  /// The first frame as it was read.
  FrameType input{};
  /// Whether the run was stopped before the end of an input that has one. The new files are then valid but short,
  /// and have not replaced older ones.
  bool cut_short = false;
  /// The job's, with the values that were set while it ran.
  std::string pipeline{};
};

}  // namespace framelane
