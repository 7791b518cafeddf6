#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "framelane/pipeline.hpp"
#include "io/address.hpp"
#include "io/context.hpp"
#include "io/meter.hpp"
#include "io/picture.hpp"
#include "io/pool.hpp"
#include "io/sinks/output_path.hpp"
#include "io/sinks/still_encoder.hpp"
#include "io/tally.hpp"

namespace framelane::io {

class VideoEncoder;
struct Outlet;

/// Takes frames in order, in host memory or in its encoder's surfaces, and counts and times each in its outlets. It
/// touches no file before its first frame.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void write(const Picture& picture) = 0;
  /// Writes what is held back and closes the file, which is then whole. Committing it is left to the caller. `rest` is
  /// the sound after the last frame, or null; all other sound comes in the frames' tags.
  virtual void finish(const Sound* rest) = 0;
};

enum class Place : std::uint8_t { file, nowhere, server, window, page };

/// One way of storing or showing frames.
struct SinkKind {
  /// How many frames go into a file. Numbered files hold one each.
  enum class Holds : std::uint8_t { one, many, either };

  /// Such as "PNG".
  std::string_view summary;
  Holds holds = Holds::many;
  /// The values that it accepts, so that the pipeline can make them directly. One that stores a video stream has a
  /// picture encoded as the first kind listed, and leaves the formats to the encoder.
  Output takes{};
  /// Null for a preview, and for whatever stores a video stream.
  std::unique_ptr<Sink> (*make)(Outlet& outlet, Context& context) = nullptr;
  /// FFmpeg's muxer, if the stream goes into a container, which also holds sound and timestamps.
  const char* container = nullptr;
  Place place = Place::file;

  [[nodiscard]] bool is_preview() const { return place == Place::window || place == Place::page; }
};

/// One of a job's outputs.
struct Outlet {
  const SinkKind* kind = nullptr;
  /// For messages.
  std::string name{};
  /// A file has the one, and a server or a page the other.
  std::unique_ptr<OutputPath> path{};
  std::optional<Address> address{};
  Tally tally{};
  /// Outlets that share an encoder count it in the first one's. Only a window draws.
  Meter encoding{};
  Meter writing{};
  Meter drawing{};
  /// Set if it keeps only the frames of a spell.
  std::optional<Trigger> trigger{};

  /// All that `null` does with a frame.
  void discard(const Tags& frame) {
    const Turn turn(writing, frame);
    tally.pass(frame);
  }
  /// How often it begins a new file. A stream on standard output goes on.
  [[nodiscard]] std::optional<Seconds> segment(const Context& context) const {
    return path->is_series() ? context.segment() : std::nullopt;
  }
};

/// By the path's extension. Throws a UsageError that lists the known ones.
[[nodiscard]] const SinkKind& sink_kind(std::string_view extension);
/// For any place but a file.
[[nodiscard]] const SinkKind& sink_kind(Place place);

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
[[nodiscard]] std::unique_ptr<Sink> make_raw_sink(Outlet& outlet, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_y4m_sink(Outlet& outlet, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_json_lines_sink(Outlet& outlet, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_csv_sink(Outlet& outlet, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_still_sink(StillCodec codec, Outlet& outlet, const Context& context);

// Each of these makes one stream for all its outlets.
[[nodiscard]] std::unique_ptr<Sink> make_video_sink(VideoEncoder& encoder, std::span<Outlet* const> outlets,
                                                    Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_motion_jpeg_sink(std::span<Outlet* const> outlets, Context& context);
/// For a live input's own stream. It never waits.
[[nodiscard]] std::unique_ptr<Sink> make_copy_sink(std::span<Outlet* const> outlets, Context& context);

/// Such as "a.mp4 and a.mkv".
[[nodiscard]] std::string names_of(std::span<Outlet* const> outlets);

}  // namespace framelane::io
