#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/device.hpp"
#include "framelane/frame.hpp"

namespace framelane {

/// What one of a pipeline's values is.
enum class ValueKind : std::uint8_t { picture, h264, hevc };

/// One value that a pipeline delivers, and what its receiver can take.
struct Output {
  /// A name given with `@name`, without the `@`. Empty means the last value of one of its `kinds`.
  std::string name{};
  /// The value is converted to the one of these that loses least, the earlier on a tie. Empty means any.
  std::vector<Format> formats{};
  /// What a YUV result must have. Unspecified leaves the value's own.
  Matrix matrix = Matrix::unspecified;
  Range range = Range::unspecified;
  /// Repeats the last column or row where the width or height is odd, as some codecs need.
  bool even_size = false;
  /// A video stream needs timestamps, so `run` encodes it. A pipeline delivers the pictures that go into it.
  std::vector<ValueKind> kinds{ValueKind::picture};
};

struct PipelineOptions {
  /// Automatic computes where the input frame lives.
  Device device{};
  /// CPU threads. Zero means one for each core.
  int threads = 0;
  std::vector<Output> outputs{Output{}};
  /// Neither of these changes a byte of the result: they are there to show what each gains.
  bool fuse = true;
  bool rewrite = true;
  /// Gives for nv12 and p010le input the results of yuv420p and yuv420p10le, formats included. So it does not matter
  /// whether a video was decoded by hardware or by software.
  bool planar_input = false;
};

/// A description such as `gray | diff | threshold 25`, ready to run on frame after frame.
///
/// One thread at a time may use a pipeline; separate pipelines are independent. A frame of another type than the
/// one before it is planned for afresh, and restarts the steps that remember earlier frames.
class Pipeline {
 public:
  /// Throws a UsageError that points at the mistake in `text`. An empty text passes frames through.
  explicit Pipeline(std::string_view text, PipelineOptions options = {});
  Pipeline(Pipeline&&) noexcept;
  Pipeline& operator=(Pipeline&&) noexcept;
  ~Pipeline();

  /// What frames of this type turn into, in the order of the options' outputs. It touches no device.
  [[nodiscard]] std::vector<FrameType> output_types(const FrameType& input) const;
  /// The width over the height of each output's pixels, given that of the input's. Shown so, nothing is stretched.
  [[nodiscard]] std::vector<double> output_aspects(const FrameType& input, double aspect = 1) const;

  /// Computes one frame into the caller's views, which must have the formats and sizes of `output_types` and must
  /// not overlap the input or each other.
  ///
  /// On a GPU the work is queued on `stream`. If every view is device memory the call returns at once, and after
  /// the first frame it neither allocates nor waits, so it can be captured in a CUDA graph. Otherwise it returns
  /// when the outputs are complete. Calls on different streams must be ordered by the caller.
  void run(const View& input, std::span<const View> outputs, Stream stream = nullptr);
  void run(const View& input, const View& output, Stream stream = nullptr) { run(input, {&output, 1}, stream); }

  /// Computes one frame and returns the first output in a new frame: on the device if the input is, else on the host.
  [[nodiscard]] Frame operator()(const View& input, Stream stream = nullptr);

  /// Forgets earlier frames.
  void reset();

  /// Formats, rewrites, kernels and memory for frames of this type, as text. It needs no GPU, even to describe one.
  [[nodiscard]] std::string explain(const FrameType& input) const;
  /// The kernels on a GPU, or the passes over memory on the CPU, that a frame of this type takes.
  [[nodiscard]] int kernel_count(const FrameType& input) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framelane
