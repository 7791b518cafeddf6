#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "framelane/pipeline.hpp"
#include "io/sinks/encoder.hpp"
#include "ops/compression.hpp"

namespace framelane::io {

/// H.264 or HEVC, from NVENC or from x264 or x265. The parameter sets are in `parameters().extradata` alone.
class VideoEncoder {
 public:
  struct Settings {
    ops::Compression compression{};
    /// The GPU whose NVENC encodes. Without one, x264 or x265 does.
    std::optional<int> gpu{};
    /// Holds no frame back, and starts afresh every two seconds.
    bool live = false;
    /// Whether the stream is also stored without a container, and so without timestamps.
    bool bare = false;
    int threads = 0;

    /// What such an encoder takes, in even sizes.
    [[nodiscard]] std::vector<Format> formats() const;
    /// Such as "x264".
    [[nodiscard]] std::string_view encoder_name() const;
    /// Such as "H.264 by x264".
    [[nodiscard]] std::string summary() const;
    /// Throws a UsageError unless an encoder that is running can take this up.
    void check_change(const ops::Compression& wanted) const;
  };

  /// Only opening NVENC shows whether there is one, so this throws an EncoderError that says why not.
  VideoEncoder(const Settings& settings, const FrameType& type, const Tags& tags, const std::string& output);

  [[nodiscard]] std::shared_ptr<const AVCodecParameters> parameters() const { return parameters_; }
  /// Takes effect from the next frame, or throws as `Settings::check_change` does. Any thread may call it.
  void change(const ops::Compression& compression);

  /// Whether it reads frames of this type where they lie on the GPU, if they come from `take_surface`.
  [[nodiscard]] bool has_surfaces_for(const FrameType& type) const { return surfaces_ && type == type_; }
  /// Device memory that is laid out as NVENC needs. Any thread may take one.
  [[nodiscard]] Frame take_surface() const;

  /// Each passes on the packets that are ready. The frame is complete, and is a surface or else in host memory.
  void encode(const Frame& frame, Encoder::Moment moment, const Encoder::Receiver& receive);
  void drain(const Encoder::Receiver& receive);

 private:
  void tag_siting();

  std::mutex mutex_;
  /// Waiting for the next frame.
  Encoder::Options changes_;
  Settings settings_;
  FrameType type_;
  ffmpeg::Owned<AVBufferRef> surfaces_;
  Encoder encoder_;
  std::shared_ptr<AVCodecParameters> parameters_;
  std::int64_t frames_ = 0;
};

}  // namespace framelane::io
