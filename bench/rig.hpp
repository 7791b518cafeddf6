#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cases.hpp"
#include "framelane/bench.hpp"
#include "pictures.hpp"

namespace framelane::bench {

/// One way to do a case's job. It owns its buffers, so that no call allocates.
struct Way {
  std::string name;
  std::function<void(const View& input, const View& output)> run;
  /// A peer that is quicker when it leaves chroma in two planes is spared interleaving them.
  bool planar = false;
  /// Some of NPP's functions wait for the GPU, so they cannot be replayed as a graph and are timed as plain calls.
  bool waits = false;
};

/// Computes one frame, from one of the sets of input and output that take turns.
using Call = std::function<void(int set)>;

/// Runs a call on sets in order, up to the last, and returns the microseconds that a frame took.
using Timer = std::function<double()>;

/// A device, the library that framelane is compared with on it, and how time is measured there.
class Rig {
 public:
  Rig() = default;
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  virtual ~Rig() = default;

  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual PipelineOptions options() const = 0;
  [[nodiscard]] virtual Stream stream() const = 0;
  /// `sample` is a host frame like the inputs.
  [[nodiscard]] virtual std::vector<Way> peer_ways(const Case& job, const View& sample) const = 0;

  [[nodiscard]] virtual std::shared_ptr<std::uint8_t> allocate(std::size_t bytes) const = 0;
  /// An even number of sets of this many bytes, which the cache cannot hold.
  [[nodiscard]] virtual int set_count(std::size_t bytes) const = 0;
  /// The bytes that a plain copy reads and writes in a microsecond.
  [[nodiscard]] double bandwidth() const { return copy_bandwidth(options().device, options().threads) / 1e6; }
  [[nodiscard]] virtual Timer timer(const Call& call, int sets) const = 0;
  /// Returns when all work is done.
  virtual void wait() const = 0;

  [[nodiscard]] bool is_gpu() const { return options().device.kind == Device::Kind::cuda; }
};

/// Copies of the two frames in turn, on the rig's device. `memory` keeps them.
[[nodiscard]] inline std::vector<View> rotating_inputs(const Rig& rig, const FramePair& frames, int sets,
                                                       std::vector<std::shared_ptr<std::uint8_t>>& memory) {
  const FrameType type = frames[0].type();
  std::vector<View> inputs;
  for (int set = 0; set < sets; ++set) {
    memory.push_back(rig.allocate(packed_bytes(type)));
    copy(frames[set % 2],
         inputs.emplace_back(View::of(type, memory.back().get(), 0, rig.is_gpu() ? Memory::device : Memory::host)));
  }
  return inputs;
}

/// Sets OpenCV's threads too, so only the newest of these may be used.
[[nodiscard]] std::unique_ptr<Rig> make_cpu_rig(int threads);
/// Only in a build with NPP.
[[nodiscard]] std::unique_ptr<Rig> make_gpu_rig();

}  // namespace framelane::bench
