#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "framelane/pipeline.hpp"
#include "io/context.hpp"
#include "io/picture.hpp"
#include "io/pool.hpp"
#include "io/sinks/output_path.hpp"
#include "io/sinks/still_encoder.hpp"

namespace framelane::io {

class VideoEncoder;

/// Takes frames in order, in host memory or in its encoder's surfaces. It touches no file before its first frame.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void write(const Picture& picture) = 0;
  /// For the sound after the last frame. The rest comes in the frames' tags.
  virtual void write_sound(const Sound&) {}
  /// Writes what is held back and closes the file, which is then whole. Committing it is left to the caller.
  virtual void finish() = 0;
};

/// One way of storing frames.
struct SinkKind {
  /// How many frames go into a file. Numbered files hold one each.
  enum class Holds : std::uint8_t { one, many, either };

  /// Such as "PNG".
  std::string_view summary;
  Holds holds = Holds::many;
  /// The values that it accepts, so that the pipeline can make them directly. One that stores a video stream has a
  /// picture encoded as the first kind listed, and leaves the formats to the encoder.
  Output takes{};
  /// Null if it stores a video stream.
  std::unique_ptr<Sink> (*make)(OutputPath& path, Context& context) = nullptr;
  /// FFmpeg's muxer, if the stream goes into a container, which also holds sound and timestamps.
  const char* container = nullptr;
};

/// A file and what it is to hold.
struct Outlet {
  const SinkKind* kind = nullptr;
  std::unique_ptr<OutputPath> path;
};

/// By the path's extension. Throws a UsageError that lists the known ones.
[[nodiscard]] const SinkKind& sink_kind(std::string_view extension);

/// Gives every frame the type of the first, for files that cannot change it.
class SteadyType {
 public:
  SteadyType(std::string output, Context& context) : output_(std::move(output)), context_(context) {}

  [[nodiscard]] Frame operator()(const Frame& frame);

 private:
  std::string output_;
  Context& context_;
  std::optional<FrameType> first_;
  std::optional<Pipeline> conversion_;
  FramePool converted_;
};

// The sinks that `sink_kind` chooses between.
[[nodiscard]] std::unique_ptr<Sink> make_raw_sink(OutputPath& path, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_y4m_sink(OutputPath& path, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_still_sink(StillCodec codec, OutputPath& path, const Context& context);

/// Encodes once for all the outlets, of which there may be none.
[[nodiscard]] std::unique_ptr<Sink> make_video_sink(VideoEncoder& encoder, std::span<const Outlet> outlets,
                                                    Context& context);
/// For a container, a bare stream of JPEG files, or no outlet at all.
[[nodiscard]] std::unique_ptr<Sink> make_motion_jpeg_sink(const Outlet* outlet, Context& context);
/// Such as "a.mp4 and a.mkv", or "null".
[[nodiscard]] std::string names_of(std::span<const Outlet> outlets);

}  // namespace framelane::io
