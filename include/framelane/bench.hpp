#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/api.hpp"
#include "framelane/pipeline.hpp"
#include "framelane/run.hpp"

namespace framelane {

/// What one frame takes on one device. Each is a median after warm-up, on more frames than a cache holds. On the CPU
/// the first four are one and the same.
struct Timing {
  Device device{};
  bool is_fused = true;
  int kernels = 0;
  /// Among many that are already on the device, without the cost of launching.
  Seconds frame{};
  /// One call and the wait for its result, on the device.
  Seconds call{};
  /// One call from host memory to host memory, pinned and ordinary.
  Seconds host{};
  Seconds pageable{};
  /// What copying as many bytes as its pictures have, and the part of its input that it looks at, would take on the
  /// device.
  Seconds floor{};
};

struct Benchmark {
  FrameType input{};
  /// The first is on the better device, and is fused if the job is.
  std::vector<Timing> timings{};
  /// A sentence that says which device to use.
  std::string advice{};
  std::vector<std::string> notes{};
};

/// Times a pipeline for about a second, on copies of these frames in turn. They must be on the host, and of one type.
/// An automatic device is the CPU.
[[nodiscard]] FRAMELANE_API Timing time_pipeline(std::string_view text, PipelineOptions options,
                                                 std::span<const Frame> frames);

/// Times a job's pipeline on its first two frames, fused and not, on its device or else on the CPU and the first GPU.
/// Its outputs are left out, and so are decoding and video encoders.
[[nodiscard]] FRAMELANE_API Benchmark benchmark(const Job& job);
/// What `framelane bench --json` prints.
[[nodiscard]] FRAMELANE_API std::string to_json(const Benchmark& figures);

/// The bytes that a plain copy in the device's memory reads and writes in a second. It is measured once.
[[nodiscard]] FRAMELANE_API double copy_bandwidth(Device device, int threads = 0);

}  // namespace framelane
