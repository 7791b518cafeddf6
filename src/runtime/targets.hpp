#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "framelane/run.hpp"
#include "io/sinks/sink.hpp"
#include "io/sinks/video_encoder.hpp"
#include "language/parser.hpp"

namespace framelane::runtime {

/// One picture that the pipeline delivers, and where it goes: to one outlet, or to an encoder for any number.
struct Target {
  Output takes{};
  std::vector<io::Outlet*> outlets{};
  std::optional<io::VideoEncoder::Settings> encoding{};
  /// The value of the step that the encoding comes from, if it is not an outlet's default.
  std::optional<language::ValueId> encoder_step{};
  /// Opened once the device and the first frame are known, and only for a run.
  std::unique_ptr<io::VideoEncoder> encoder{};
  /// Whether the pipeline delivers a JPEG file of the picture.
  bool is_jpeg = false;
  /// Whether it delivers a list instead of a picture, and whether that list says which frames are wanted.
  bool is_list = false;
  bool is_trigger = false;
  /// Whether a picture that is made on a GPU is not downloaded.
  bool stays_on_gpu = false;

  [[nodiscard]] const io::SinkKind& kind() const { return *outlets.front()->kind; }
  /// Whether a frame of this type is made in the encoder's own memory on the GPU.
  [[nodiscard]] bool has_surfaces_for(const FrameType& type) const {
    return encoder && encoder->has_surfaces_for(type);
  }

  /// Has the pipeline deliver what NVENC on this GPU takes or, without one, what x264 or x265 does.
  void encode_on(std::optional<int> gpu);
  [[nodiscard]] bool needs_nvenc() const;
  /// For a pipeline on this device. Neither of these does anything without an encoding.
  void choose_encoder(Device device);
  /// Falls back from an automatic NVENC, with a note. `sample` gives the type and tags of what the pipeline delivers,
  /// for what the target takes at the time.
  void open_encoder(io::Context& context, const std::function<io::Picture()>& sample);
  /// Such as "H.264 by x264". Empty where nothing is encoded with loss.
  [[nodiscard]] std::string encoder_summary(Device device) const;
  /// For any but a preview.
  [[nodiscard]] std::unique_ptr<io::Sink> make_sink(io::Context& context) const;
};

struct Routes {
  /// One for each of the job's outputs, or `null` for a job without any.
  std::vector<std::unique_ptr<io::Outlet>> outlets;
  std::vector<Target> targets;
  /// Those that take the input's own stream, and so belong to no target.
  std::vector<io::Outlet*> copies;
  /// Takes the trigger's list, which is the last target's, and drops it.
  std::unique_ptr<io::Outlet> trigger;
  /// Null unless the job asks for them.
  std::unique_ptr<io::OutputPath> report;
  std::unique_ptr<io::OutputPath> trace;
};

/// Decides which value each of a job's outputs takes. Those that take one stream share a target, and so do those
/// that add the same default encoder to one picture. Throws a UsageError for a value that an output cannot hold.
///
/// `coded` is the kind of stream that the input can be recorded as without encoding, if any.
[[nodiscard]] Routes route(const Job& job, io::Context& context, std::optional<ValueKind> coded = {});

}  // namespace framelane::runtime
