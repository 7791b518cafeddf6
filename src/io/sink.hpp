#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "framelane/pipeline.hpp"
#include "io/context.hpp"
#include "io/output_path.hpp"
#include "io/picture.hpp"
#include "io/pool.hpp"

namespace framelane::io {

/// Takes frames in order, in host memory. It touches no file before its first frame.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void write(const Picture& picture) = 0;
  /// Writes what is held back and closes the file, which is then whole. Committing it is left to the caller.
  virtual void finish() = 0;
};

/// One way of storing frames.
struct SinkKind {
  /// How many frames go into a file. Numbered files hold one each.
  enum class Holds : std::uint8_t { one, many, either };

  /// Such as "H.264 by x264".
  std::string_view summary;
  Holds holds = Holds::many;
  /// The frames that it accepts, so that the pipeline can make them directly.
  Output takes{};
  std::unique_ptr<Sink> (*make)(OutputPath& path, Context& context) = nullptr;
};

/// By the path's extension. Throws a UsageError that lists the known ones.
[[nodiscard]] const SinkKind& sink_kind(std::string_view extension);

/// Gives every frame the type of the first, for files that cannot change it.
class SteadyType {
 public:
  SteadyType(const OutputPath& path, Context& context) : path_(path), context_(context) {}

  [[nodiscard]] Frame operator()(const Frame& frame);

 private:
  const OutputPath& path_;
  Context& context_;
  std::optional<FrameType> first_;
  std::optional<Pipeline> conversion_;
  FramePool converted_;
};

// The sinks that `sink_kind` chooses between.
[[nodiscard]] std::unique_ptr<Sink> make_raw_sink(OutputPath& path, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_y4m_sink(OutputPath& path, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_h264_sink(const char* container, OutputPath& path, Context& context);
[[nodiscard]] std::unique_ptr<Sink> make_still_sink(const char* codec, OutputPath& path);

}  // namespace framelane::io
