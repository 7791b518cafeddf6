#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framelane/api.hpp"
#include "framelane/callback.hpp"
#include "framelane/report.hpp"

namespace framelane {

struct WriterOptions {
  /// Steps for each frame, which may end in an encoder such as `h264 bitrate=8M`. The file's own conversion is fused
  /// with them.
  std::string pipeline{};
  double fps = 30;
  /// Automatic computes where the first frame lives.
  Device device{};
  /// CPU threads for the pipeline and for the codec. Zero means one for each core.
  int threads = 0;
  /// Lets a finished file replace an existing one.
  bool overwrite = false;
  Callbacks callbacks{};
};

/// Stores the caller's frames as one of a job's outputs would: as a video, numbered stills, raw frames or lists.
///
/// One thread at a time may use it. Encoding and writing have a thread of their own, and `write` waits only when that
/// is some frames behind. So a failure there is thrown by a later call, and then by every call.
class FRAMELANE_API Writer {
 public:
  /// The extension says what to write, and `%05d` stands for a frame's number. It throws a UsageError for a mistake or
  /// for a file that exists, and touches none before the first frame.
  explicit Writer(std::string path, WriterOptions options = {});
  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;
  /// Without `finish` the new file is still made whole, but errors are lost and an old file is kept.
  ~Writer();

  /// A frame in any memory, which is free again when the call returns. On a GPU it is read in the order of `stream`.
  /// A video keeps the first frame's type, and repeats the last column or row of an odd size.
  ///
  /// Without a time it comes 1/fps after the one before. Times must rise, from any start, and are rounded to whole
  /// frames unless the first frame has one. In a video they are at most six hours apart.
  void write(const View& frame, Stream stream = nullptr);
  void write(const View& frame, Seconds time, Stream stream = nullptr);

  /// A JPEG file, which is stored as it is. That takes `.jpg`, `.mjpeg` or `.avi`, or another video whose pipeline is
  /// `jpeg`.
  void write(std::span<const std::uint8_t> jpeg, std::optional<Seconds> time = {});

  /// Waits until all is written, and only then lets the new file take an old one's place.
  void finish();

  /// What the user should know, a sentence each, such as that NVENC could not be used.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framelane
