#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/api.hpp"
#include "framelane/pipeline.hpp"
#include "framelane/run.hpp"

namespace framelane {

/// What an input holds.
struct InputInfo {
  /// Without any password.
  std::string name{};
  /// Such as "h264".
  std::string kind{};
  /// Of the first frame that is read, upright.
  FrameType type{};
  /// How many are selected. It is the container's estimate, and a camera or a pipe has none.
  std::optional<std::int64_t> frames{};
  /// The nominal rate of the selected frames.
  double fps = 0;
  /// A pixel's width over its height.
  double aspect = 1;
  bool has_audio = false;
  bool is_live = false;
};

/// Decodes the first frame to find out. Throws an Error that names the input and the cause.
[[nodiscard]] FRAMELANE_API InputInfo probe(const Input& input);

struct ReaderOptions {
  Selection selection{};
  /// In place of a selection, exactly these frames of a file. They may repeat, but may not go back.
  std::optional<std::vector<std::int64_t>> indices{};
  /// Its device and threads are the decoder's too. Automatic is the CPU.
  PipelineOptions pipeline{};
};

/// Where a frame stands in its input.
struct Stamp {
  /// From 0. With a live input it shows the gaps.
  std::int64_t index = 0;
  /// The input's own timestamp.
  Seconds time{};
};

struct StampedFrame : Stamp {
  Frame frame;
};

/// An input's frames through a pipeline, as the caller asks for them.
///
///     Reader reader({"clip.mp4"}, "resize 640x360 | convert rgb24");
///     while (const auto read = reader.next()) show(read->frame, read->time);
///
/// A thread of its own decodes a few frames ahead. A live input does not wait, so there the next frame is the newest.
/// One thread at a time may use a reader, and only in the process that made it.
class FRAMELANE_API Reader {
 public:
  /// Throws a UsageError for a mistake in the pipeline or the indices. It does not wait for the input to open, so
  /// several can open at once, and the calls that wait throw what went wrong there.
  explicit Reader(Input input, std::string_view pipeline = "", const ReaderOptions& options = {});
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  [[nodiscard]] InputInfo info() const;

  /// The first output, a picture, complete and on the pipeline's device. Its memory is used again only when every copy
  /// of the frame has gone, so keep one until a GPU has done with it. It may outlive the reader.
  ///
  /// Nothing at the end. If the input was damaged or an index is past it, an Error comes first, after every frame
  /// that could be read.
  [[nodiscard]] std::optional<StampedFrame> next();

  /// `next` in two halves, for results in the caller's own memory, several outputs, JPEG files and lists. This one
  /// moves on to the next frame.
  [[nodiscard]] std::optional<Stamp> advance();
  /// These are as in Pipeline, for the frame that was moved on to. The views are complete when `compute` returns.
  [[nodiscard]] std::vector<FrameType> output_types() const;
  void compute(std::span<const Receiver> outputs, Stream stream = nullptr);

  /// Whether, by then, `next` would not have to wait. It never throws for the input's sake.
  [[nodiscard]] bool wait_for(Seconds most) const;

  /// For `set`, `reset` and the like.
  [[nodiscard]] Pipeline& pipeline();
  /// What the user should know so far, a sentence each.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framelane
