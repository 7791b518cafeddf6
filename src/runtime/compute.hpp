#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "framelane/pipeline.hpp"
#include "io/picture.hpp"
#include "io/pool.hpp"
#include "io/tally.hpp"
#include "runtime/compute_meters.hpp"
#include "runtime/setup.hpp"

namespace framelane::runtime {

/// One target's picture of one frame. Its buffers are recycled once every copy of it and of its frame has gone.
struct Delivery : io::Picture {
  /// Null for the CPU's, which is complete from the start.
  std::shared_ptr<const cuda::Event> ready{};
  std::shared_ptr<GpuMarks> marks{};
  /// What else the GPU may be using.
  std::shared_ptr<const void> in_use{};
  /// Of all that it keeps from being recycled.
  std::size_t bytes = 0;

  /// Waits for the GPU, and counts its stages.
  void complete(std::size_t target) {
    if (!ready) return;
    ready->wait();
    marks->count(target, tags);
  }
};

/// Runs the pipeline on frame after frame. One thread at a time may use it.
class Compute {
 public:
  /// With `waits`, each call returns when the GPU has computed the frame, though not downloaded it. The tally counts a
  /// frame as soon as that is known.
  Compute(const Setup& setup, bool waits, io::Tally& tally, ComputeMeters& meters);
  Compute(const Compute&) = delete;
  Compute& operator=(const Compute&) = delete;
  ~Compute();

  /// One for each target. On a GPU the picture must be pinned, or complete in the GPU's memory.
  [[nodiscard]] std::vector<Delivery> operator()(const io::Picture& picture);
  /// Compiles and allocates for frames like this one, unless the last was. The picture need have no pixels.
  void prepare(const io::Picture& input);
  /// Compiles, and allocates for a few frames in flight. The picture need have no pixels.
  void warm_up(io::Picture sample);
  /// Has the GPU take up this program's work again, which after a pause or a turn of OpenGL's takes a while.
  void rouse();

  /// The new one carries on with the history of the old one, which is then idle.
  [[nodiscard]] Pipeline exchange(Pipeline pipeline);
  [[nodiscard]] History& history() { return pipeline_.history(); }
  [[nodiscard]] History copy_history() { return history().copy(gpu_ ? gpu_->compute.get() : nullptr); }

 private:
  /// With a stream for each, one frame's upload, another's kernels and a third's download overlap.
  struct Streams {
    Streams(const cuda::Gpu& device, bool spins);

    const cuda::Gpu& gpu;
    std::shared_ptr<CUstream_st> upload;
    std::shared_ptr<CUstream_st> compute;
    std::shared_ptr<CUstream_st> download;
    std::shared_ptr<CUstream_st> idle;
    cuda::Event uploaded;
    cuda::Event computed;
    /// A pixel on each side, whose copy is all that rousing takes.
    Frame speck;
    Frame pinned_speck;
  };

  /// Where one output of one frame is made, and where it is then downloaded to.
  struct Slot {
    Frame made;
    std::optional<Frame> downloaded{};
    std::unique_ptr<Jpeg> jpeg{};
    std::unique_ptr<Measurements> measurements{};
    std::optional<cuda::Event> ready{};
  };

  struct Upload {
    Frame frame;
    cuda::Event read;
  };

  void time_passes();
  [[nodiscard]] std::shared_ptr<Slot> take_slot(std::size_t target);
  [[nodiscard]] Slot make_slot(const Target& target, const FrameType& type) const;
  [[nodiscard]] std::shared_ptr<const void> queue(const io::Picture& picture, Streams& streams);

  const std::vector<Target>& targets_;
  bool waits_;
  io::Tally& tally_;
  ComputeMeters& meters_;
  std::optional<Streams> gpu_;
  Pipeline pipeline_;
  int reconnections_ = 0;

  /// The input's type and the shape of its pixels, and those of the outputs that follow from them.
  std::optional<std::pair<FrameType, double>> input_;
  std::vector<FrameType> types_;
  std::vector<io::Ratio> aspects_;

  io::Pool<Upload> uploads_;
  io::Pool<GpuMarks> all_marks_;
  std::vector<io::Pool<Slot>> pools_;
  /// For the frame in hand.
  std::vector<std::shared_ptr<Slot>> slots_;
  std::vector<Receiver> receivers_;
  std::shared_ptr<GpuMarks> marks_;
  io::Tags tags_;
  io::Clock::time_point pass_began_;
};

}  // namespace framelane::runtime
