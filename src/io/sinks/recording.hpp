#pragma once

#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "io/ffmpeg.hpp"
#include "io/sinks/sink.hpp"

namespace framelane::io {

/// One frame of a compressed video stream, in the order of decoding.
struct Take {
  /// Its times count from the start of the output, in the tags' ticks.
  std::shared_ptr<const AVPacket> packet{};
  std::shared_ptr<const AVCodecParameters> parameters{};
  Tags tags{};
  /// Whether a file can end before it and the next begin with it, and no frame be lost.
  bool is_cut = false;

  [[nodiscard]] bool is_key() const { return (packet->flags & AV_PKT_FLAG_KEY) != 0; }
  /// The packet, with the parameter sets before it if it is a key frame, so that a reader can start there.
  [[nodiscard]] ffmpeg::Owned<AVPacket> self_contained() const;
};

/// Where a compressed stream goes. It counts each frame in its outlet's tally, and begins at a key frame.
class Recording {
 public:
  virtual ~Recording() = default;

  virtual void write(const Take& take) = 0;
  /// `rest` is the sound after the last frame, or null.
  virtual void finish(const Sound* rest) = 0;
};

/// Where a first file's time starts.
enum class Origin : std::uint8_t { start_of_output, first_frame };

/// A file, or with `--segment` one after another.
[[nodiscard]] std::unique_ptr<Recording> record_in_files(Outlet& outlet, Context& context,
                                                         Origin origin = Origin::start_of_output);
/// The same for each spell of wanted frames.
[[nodiscard]] std::unique_ptr<Recording> record_spells(Outlet& outlet, const Trigger& trigger, Context& context);
/// For one that is cut into files: a frame comes with the sound that has been read by then, which may be well behind
/// it.
[[nodiscard]] std::unique_ptr<Recording> keep_in_step(std::unique_ptr<Recording> recording);
/// An RTSP server, which is connected to again if it goes away.
[[nodiscard]] std::unique_ptr<Recording> publish(Outlet& outlet, Context& context);

/// One stream for several outlets. With a live input each has a thread and a queue, so none delays another.
class Recordings {
 public:
  Recordings(std::span<Outlet* const> outlets, Context& context);

  /// An outlet that fails is let go. Its failure is thrown by `finish`, once the others have been made whole.
  void write(const Take& take);
  [[nodiscard]] bool has_failed() const { return failure_ != nullptr; }
  void finish(const Sound* rest);

 private:
  template <class Work>
  void for_each(Work work);

  std::vector<std::unique_ptr<Recording>> recordings_;
  std::exception_ptr failure_;
};

/// The picture's time at which its output starts, if it is the first.
[[nodiscard]] std::int64_t start_of_output(const Tags& first);

}  // namespace framelane::io
