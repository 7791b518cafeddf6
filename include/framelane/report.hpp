#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "framelane/api.hpp"
#include "framelane/device.hpp"
#include "framelane/format.hpp"

namespace framelane {

using Seconds = std::chrono::duration<double>;

/// From a frame's arrival. The percentiles are at most 2% above the true ones, and never below.
struct Latency {
  Seconds p50{};
  Seconds p99{};
  Seconds max{};
  Seconds mean{};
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

/// In the order in which a frame meets them.
enum class StageKind : std::uint8_t { read, decode, pin, launch, upload, compute, download, encode, write, display };

/// One thing that is done to each frame. A GPU's times come from events on its streams.
struct StageReport {
  StageKind kind = StageKind::read;
  /// Such as `decode`, `kernel 1: debayer | resize 3840x2160` or `write take.mp4`.
  std::string name{};
  /// The thread or stream that does it. Stages with the same one take turns.
  std::string lane{};
  std::int64_t frames = 0;
  /// Of the work on one frame.
  Seconds mean{};
  Seconds p99{};
  /// The mean time that a frame spent in a queue before it, or held back inside it.
  Seconds waiting{};
  /// The share of the run for which it was at work, from 0 to 1.
  double busy = 0;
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
  /// In a Report, the indices of the stages whose work and waiting make up that latency.
  std::vector<std::size_t> stages{};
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
  /// Opening the input, starting CUDA, compiling, and reading the first frame.
  Seconds start_up{};
  /// Two parts of that. Compiling includes planning, reading kernels from the cache, and doing so again if frames
  /// change.
  Seconds starting_cuda{};
  Seconds compiling{};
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
  /// Empty except in the file of a run that failed, whose cause it is.
  std::string failure{};
  /// On the CPU, passes over memory.
  int kernels_per_frame = 0;
  std::vector<StageReport> stages{};
  /// The name of the stage that limited the run, or `start-up`, `hand-over`, `failure`, or `source` if all kept up with
  /// a paced input.
  std::string limited_by{};
  /// A sentence that says so, and what would help.
  std::string verdict{};
};

/// What `--report` writes.
[[nodiscard]] FRAMELANE_API std::string to_json(const Report& report);
/// Such as `850 us`, `12.5 ms` or `3.20 s`.
[[nodiscard]] FRAMELANE_API std::string name(Seconds time);

}  // namespace framelane
