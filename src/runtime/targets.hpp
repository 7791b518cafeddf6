#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "framelane/run.hpp"
#include "io/sinks/sink.hpp"
#include "io/sinks/video_encoder.hpp"

namespace framelane::runtime {

/// One picture that the pipeline delivers, and where it goes: to one file, to none, or to an encoder for any number.
struct Target {
  Output takes{};
  std::vector<io::Outlet> outlets{};
  std::optional<io::VideoEncoder::Settings> encoding{};
  /// Opened once the device and the first frame are known, and only for a run.
  std::unique_ptr<io::VideoEncoder> encoder{};
  /// Whether the pipeline delivers a JPEG file of the picture.
  bool is_jpeg = false;

  [[nodiscard]] bool is_null() const { return outlets.empty() && !encoding && !is_jpeg; }
  /// Whether a frame of this type is made in the encoder's own memory on the GPU.
  [[nodiscard]] bool has_surfaces_for(const FrameType& type) const {
    return encoder && encoder->has_surfaces_for(type);
  }

  /// Has the pipeline deliver what NVENC on this GPU takes or, without one, what x264 or x265 does.
  void encode_on(std::optional<int> gpu);
  /// Such as "H.264 by x264". Empty where nothing is encoded with loss.
  [[nodiscard]] std::string encoder_summary(Device device) const;
  /// Null for `null`.
  [[nodiscard]] std::unique_ptr<io::Sink> make_sink(io::Context& context) const;
};

struct Routes {
  std::vector<Target> targets;
  /// For each of the job's outputs, an index into the targets. A job without outputs has `null`.
  std::vector<std::size_t> of_output;
};

/// Decides which value each of a job's outputs takes. Those that take one stream share a target, and so do those
/// that add the same default encoder to one picture. Throws a UsageError for a value that an output cannot hold.
[[nodiscard]] Routes route(const Job& job, io::Context& context);

}  // namespace framelane::runtime
