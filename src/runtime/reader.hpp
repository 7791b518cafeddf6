#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <optional>

#include "io/meter.hpp"
#include "runtime/laps.hpp"
#include "runtime/pace.hpp"

namespace framelane::runtime {

/// The selected frames of an input, at their own rate if it is live.
class Reader {
 public:
  struct Meters {
    io::Meter read;
    io::Meter decode;
    io::Meter pin;
  };

  /// Opens it. The arguments must outlive it.
  Reader(const Input& input, const Selection& selection, io::Soundtrack& soundtrack, io::Context& context);

  /// Lets video be decoded on a GPU. Call it before `look`.
  void decode_on(int gpu) { laps_.decode_on(gpu); }
  /// Learns what the first frame is like, and throws an Error if there is none.
  void look();

  [[nodiscard]] const Laps& laps() const { return laps_; }
  [[nodiscard]] const io::SourceInfo& info() const { return laps_.info(); }
  [[nodiscard]] bool is_camera() const { return is_camera_; }
  [[nodiscard]] Meters& meters() { return meters_; }
  /// Until `begin`: the first frame or, from a camera that has not taken one, only its type.
  [[nodiscard]] const io::Picture& sample() const { return sample_; }
  /// As it would be on the host.
  [[nodiscard]] const FrameType& first_type() const { return first_type_; }
  /// An estimate of how many frames are selected.
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const;
  /// Whether being stopped is the normal way for it to end.
  [[nodiscard]] bool is_open_ended() const {
    return context_.is_live() || (!selection_.frames && (selection_.loop || info().is_stream));
  }
  /// May read ahead to find out. Call it before `next`.
  [[nodiscard]] bool has_several_frames();

  /// From now on, gives pinned frames in place of host ones.
  void pin_frames(int gpu);

  /// Comes once start-up is over. What a camera has sent meanwhile is stale, and is passed over unless it is to be
  /// kept.
  void begin(bool keeps_backlog);
  /// Nothing at the end. Throws Stopped once the context is stopped, and at the end an Error if there was damage.
  [[nodiscard]] std::optional<io::Picture> next();
  /// Passes over the frames before this index that have not been read yet.
  void skip_to(std::int64_t index) { wanted_index_ = std::max(wanted_index_, index); }
  /// Throws an Error if there is damage in the part read so far.
  void check_damage() const;
  /// How many `next` has given. Any thread may ask.
  [[nodiscard]] std::int64_t frames_given() const { return given_; }
  /// The sound that goes after the last picture's, for which it may read on a little. Null if there is none.
  [[nodiscard]] std::shared_ptr<const io::Sound> last_sound();

 private:
  [[nodiscard]] bool read_ahead();
  [[nodiscard]] bool select(io::Picture picture);
  void count(io::Tags& tags, io::Span span, Seconds reading);
  void find_start(const io::Tags& first);
  void stamp(io::Tags& tags);

  const Selection& selection_;
  io::Soundtrack& soundtrack_;
  io::Context& context_;
  bool is_camera_;
  Laps laps_;
  Pace pace_;
  io::Picture sample_;
  FrameType first_type_;
  Meters meters_;

  io::FramePool frames_;
  std::optional<io::FramePool> pinned_;
  std::deque<io::Picture> ahead_;
  bool ended_ = false;

  /// A camera's frames before this time are backlog, and its indices count from the first one after that.
  std::optional<std::int64_t> fresh_time_;
  std::int64_t first_index_ = 0;
  bool has_start_ = false;
  std::int64_t selected_ = 0;
  std::atomic<std::int64_t> given_ = 0;
  /// The next frame to select is the first that is before neither of these.
  std::int64_t wanted_index_ = 0;
  std::int64_t wanted_time_ = 0;
  std::chrono::system_clock::time_point began_;
  std::chrono::system_clock::time_point last_date_;
};

}  // namespace framelane::runtime
