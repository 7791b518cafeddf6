#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/sinks/audio_converter.hpp"
#include "io/sinks/output_path.hpp"
#include "io/sound.hpp"

namespace framelane::io {

/// A file that stores a video stream. Times count from the start of the output, in the first picture's ticks.
class StreamFile {
 public:
  virtual ~StreamFile() = default;

  virtual void write(const AVPacket& video) = 0;
  virtual void write(const Sound&) {}
  /// Closes the file, which is then whole.
  virtual void finish() = 0;
};

/// An MP4, QuickTime, Matroska or AVI file, with the sound that goes with the video.
///
/// A live one reaches the system a quarter of a second at a time, and plays up to there if it is never finished.
class Muxer final : public StreamFile {
 public:
  Muxer(const char* container, OutputPath& path, const AVCodecParameters& video, const Tags& first, Context& context);

  void write(const AVPacket& video) override { store(video, tick_, *video_); }
  void write(const Sound& sound) override;
  void finish() override;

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
  [[nodiscard]] bool copy(const AVPacket& packet, const AudioTrack& source, Track& track);
  void fill_gap_before(const AVPacket& packet, std::int64_t time, Track& track);
  [[nodiscard]] Encoder::Receiver store_converted(const Track& track);
  void store(const AVPacket& packet, AVRational tick, const AVStream& stream);
  void check(int status) const;

  OutputPath& path_;
  Context& context_;
  AVRational tick_;
  ffmpeg::Log log_;
  ffmpeg::Channel channel_;
  ffmpeg::Owned<AVFormatContext> container_;
  ffmpeg::Owned<AVPacket> packet_;
  AVStream* video_ = nullptr;
  std::vector<Track> tracks_;
};

}  // namespace framelane::io
