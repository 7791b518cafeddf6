#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "io/audio_listener.hpp"
#include "io/sound.hpp"

namespace framelane::io {

/// Deals the input's sound out to its pictures, so that it keeps in step whichever of them are selected.
///
/// A packet waits from when it is read until the pictures reach its time. At a seam, which is a new lap of a loop or
/// a jump back in the file's timestamps, sound moves by just as much as the pictures did, so no error builds up.
class Soundtrack final : public AudioListener {
 public:
  void begin(std::span<const AVStream* const> audio) override;
  void hear(std::size_t track, ffmpeg::Owned<AVPacket> packet) override;
  void follow(const Tags& in_lap) override;

  /// From now on, this much is added to the times of the pictures that are followed.
  void start_lap(std::int64_t time) { lap_time_ = time; }
  /// The sound up to the picture that was followed last, which is selected. Null if the input has none.
  [[nodiscard]] std::shared_ptr<const Sound> take(const Tags& picture);
  /// Whether more must be read to have the sound of the selected pictures. Files store it up to a second or so late.
  [[nodiscard]] bool lags() const;
  /// What is left up to the end of the last selected picture or, if `whole`, all of it.
  [[nodiscard]] std::shared_ptr<const Sound> take_rest(bool whole);

 private:
  struct Waiting {
    ffmpeg::Owned<AVPacket> packet;
    bool after_seam = false;
  };

  /// Times are in the track's ticks.
  struct Progress {
    std::optional<std::int64_t> start{};
    std::deque<Waiting> waiting{};
    /// The end of the last packet heard since the last seam, on the file's clock.
    std::optional<std::int64_t> heard{};
    bool new_lap = false;
    /// The start and end of the last packet that was let through, on the pictures' clock.
    std::optional<std::int64_t> last{};
    std::int64_t end = 0;
    /// Whether the next packet follows a seam, and by how much those before it overlapped in all.
    bool joining = false;
    std::int64_t overlap = 0;
  };

  /// Times are in the pictures' ticks.
  [[nodiscard]] std::int64_t in_ticks_of(std::size_t track, std::int64_t time) const;
  [[nodiscard]] std::int64_t patience() const;
  [[nodiscard]] std::int64_t start_of_output(const Tags& first) const;
  void release(std::size_t track, std::optional<std::int64_t> until);
  void cross_seam(std::size_t track);
  [[nodiscard]] static bool fits_on(Progress& progress, const AVPacket& packet);
  void keep_only(std::int64_t from, std::optional<std::int64_t> until);
  [[nodiscard]] std::shared_ptr<const Sound> hand_over(std::optional<std::int64_t> until);

  mutable std::mutex mutex_;
  std::vector<AudioTrack> tracks_;
  std::deque<Progress> progress_;
  std::vector<Sound::Packet> released_;
  std::size_t bytes_ = 0;

  std::int64_t lap_time_ = 0;
  std::optional<Tags> picture_;
  /// Where the outputs start, and where the selected pictures start and end.
  std::optional<std::int64_t> zero_;
  std::int64_t first_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace framelane::io
