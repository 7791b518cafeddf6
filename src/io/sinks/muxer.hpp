#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/sinks/audio_converter.hpp"
#include "io/sound.hpp"

namespace framelane::io {

/// An MP4, QuickTime, Matroska or AVI file, with the sound that goes with the video.
///
/// A live one reaches the system a quarter of a second at a time, and plays up to there if it is never finished.
/// Any other MP4 needs the index at its end, so it keeps room for that on the disk, and ends itself when there is no
/// more.
class Muxer {
 public:
  /// The packets' times count from the start of the output, and the file's from `origin` on that clock. `name` is for
  /// messages.
  Muxer(const char* container, File& file, std::string name, const AVCodecParameters& video, const Tags& first,
        std::int64_t origin, Context& context);

  /// False if a live AVI has no place for the frame. `index` is for messages.
  [[nodiscard]] bool write(const AVPacket& video, std::int64_t index);
  void write(const Sound& sound);
  /// The file is then whole.
  void finish();

 private:
  /// Without a stream it is left out.
  struct Track {
    AVStream* stream = nullptr;
    std::unique_ptr<AudioConverter> converter{};
    /// Of the last packet that was copied, in the stream's ticks.
    std::int64_t time = INT64_MIN;
    /// Where its samples end if they are played back to back.
    std::optional<std::int64_t> counted{};
  };

  void add_video(const AVCodecParameters& video, const Tags& first);
  [[nodiscard]] Track add_audio(const AudioTrack& source);
  void choose_layout();
  void shorten_pause_before(const AVPacket& video);
  [[nodiscard]] bool place_in_avi(AVPacket& video, std::int64_t index);
  [[nodiscard]] ffmpeg::Owned<AVPacket> on_own_clock(const AVPacket& packet, AVRational tick) const;
  [[nodiscard]] bool copy(const AVPacket& packet, const AudioTrack& source, Track& track);
  void fill_gap_before(const AVPacket& packet, std::int64_t time, Track& track);
  [[nodiscard]] Encoder::Receiver store_converted(const Track& track);
  void store(const AVPacket& packet, AVRational tick, const AVStream& stream);
  void make_room_for(const AVPacket& packet);
  void write_trailer();
  void check(int status) const;

  File& file_;
  std::string name_;
  Context& context_;
  AVRational tick_;
  std::int64_t origin_;
  /// The part of the output's clock that was last left out.
  struct {
    std::int64_t from = 0;
    std::int64_t length = 0;
  } skipped_;
  /// Of the frames so far: on the output's clock, and in an AVI.
  std::optional<std::int64_t> latest_time_;
  std::int64_t last_place_ = -1;
  /// For a file that needs its index: the most that it can come to with the packets so far, and the room that it has.
  std::optional<std::int64_t> most_bytes_;
  std::int64_t reserved_bytes_ = 0;
  ffmpeg::Log log_;
  ffmpeg::Channel channel_;
  ffmpeg::Owned<AVFormatContext> container_;
  ffmpeg::Owned<AVPacket> packet_;
  AVStream* video_ = nullptr;
  std::vector<Track> tracks_;
};

}  // namespace framelane::io
