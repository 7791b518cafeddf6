#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/api.hpp"
#include "framelane/callback.hpp"
#include "framelane/device.hpp"
#include "framelane/frame.hpp"
#include "framelane/history.hpp"
#include "framelane/jpeg.hpp"
#include "framelane/measurements.hpp"
#include "framelane/value_kind.hpp"

namespace framelane {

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
  /// With `jpeg` first, a picture is encoded as that step would by default, but keeps its chroma's resolution.
  /// One that takes a picture but not the list that it is given gets the list drawn on the picture that it came from.
  std::vector<ValueKind> kinds{ValueKind::picture, ValueKind::jpeg, ValueKind::blobs, ValueKind::corners,
                               ValueKind::tracks};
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
  /// For its `call` steps.
  Callbacks callbacks{};
};

/// Where one output of one frame goes: a view for a picture, a Jpeg for a file, or Measurements for a list.
struct Receiver {
  // NOLINTBEGIN(google-explicit-constructor): any of them may be passed to `run`
  Receiver(const View& picture) : view(picture) {}
  Receiver(const Frame& picture) : view(picture) {}
  Receiver(Jpeg& file) : jpeg(&file) {}
  Receiver(Measurements& list) : measurements(&list) {}
  // NOLINTEND(google-explicit-constructor)

  View view{};
  Jpeg* jpeg = nullptr;
  Measurements* measurements = nullptr;
};

/// Is called around a frame's passes, as they are computed or, on a GPU, queued, so that it can read a clock or record
/// events. On a GPU a pass is one kernel, but for the steps that measure.
struct PassWatcher {
  std::function<void()> before_first = [] {};
  /// It is given the pass's index, and the steps that were fused into it.
  std::function<void(std::size_t, const std::string&)> after_each = [](std::size_t, const std::string&) {};
};

/// A description such as `gray | diff | threshold 25`, ready to run on frame after frame.
///
/// One thread at a time may use a pipeline; separate pipelines are independent. A frame of another type than the
/// one before it is planned for afresh, and restarts the steps that remember earlier frames.
class FRAMELANE_API Pipeline {
 public:
  /// Throws a UsageError that points at the mistake in `text`. An empty text passes frames through.
  explicit Pipeline(std::string_view text, PipelineOptions options = {});
  Pipeline(Pipeline&&) noexcept;
  Pipeline& operator=(Pipeline&&) noexcept;
  ~Pipeline();

  /// What frames of this type turn into, in the order of the options' outputs. For a JPEG that is the picture
  /// in it, and for a list the one that was measured. It touches no device.
  [[nodiscard]] std::vector<FrameType> output_types(const FrameType& input) const;
  /// Which receiver each output needs. The pictures for a video stream count as pictures.
  [[nodiscard]] std::vector<ValueKind> output_kinds() const;
  /// Whether it has an `h264` or `hevc` step, which only `run` and a Writer carry out.
  [[nodiscard]] bool has_video_encoder() const;
  /// The width over the height of each output's pixels, given that of the input's. Shown so, nothing is stretched.
  [[nodiscard]] std::vector<double> output_aspects(const FrameType& input, double aspect = 1) const;

  /// Computes one frame into a receiver for each output. Views must have the formats and sizes of `output_types`,
  /// and must not overlap the input or each other.
  ///
  /// On a GPU the work is queued on `stream`. If every view is device memory the call returns at once, and after
  /// the first frame it neither allocates nor waits, so one with only views can be captured in a CUDA graph. Otherwise
  /// it returns when the views are complete. Calls on different streams must be ordered by the caller.
  ///
  /// Queued work uses the views and the pipeline's own memory. So wait for the stream before freeing a view, and before
  /// the pipeline is destroyed, `set`, or given another type of frame.
  void run(const View& input, std::span<const Receiver> outputs, Stream stream = nullptr);
  void run(const View& input, const Receiver& output, Stream stream = nullptr) { run(input, {&output, 1}, stream); }

  /// Does all that a first frame would, such as compiling and allocating, so that the next frame of this type and
  /// alignment costs no more than any other. The outputs are written and waited for, and the frame is forgotten.
  void warm_up(const View& input, std::span<const Receiver> outputs, Stream stream = nullptr);
  void warm_up(const View& input, const Receiver& output, Stream stream = nullptr) {
    warm_up(input, {&output, 1}, stream);
  }

  /// Computes one frame and returns the first output, a picture, in a new frame: on the device if the input is, else on
  /// the host.
  [[nodiscard]] Frame operator()(const View& input, Stream stream = nullptr);

  /// Plans and compiles for Frames of this type, without computing one.
  void prepare(const FrameType& input);

  /// Changes a parameter from the next frame on, and keeps the history. The value is as it would be typed, and an empty
  /// one restores the default. A UsageError leaves the pipeline as it was.
  ///
  /// `threshold` means that step's first parameter, `open.shape` another, and `erode:2` the second of several such
  /// steps. A level or a gain needs no new kernel. For a change that does, a loop that must not wait can `prepare` a
  /// second pipeline on another thread, and then swap their histories.
  void set(std::string_view setting, std::string_view value);
  /// As it was given, with the values that have been set since.
  [[nodiscard]] const std::string& text() const;

  [[nodiscard]] History& history();
  /// Forgets earlier frames.
  void reset() { history().clear(); }

  /// Formats, rewrites, kernels and memory for frames of this type, as text. It needs no GPU, even to describe one.
  [[nodiscard]] std::string explain(const FrameType& input) const;
  /// The kernels on a GPU, or the passes over memory on the CPU, that a frame of this type takes.
  [[nodiscard]] int kernel_count(const FrameType& input) const;
  void watch_passes(PassWatcher watcher);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framelane
