#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/sinks/encoder.hpp"
#include "io/sound.hpp"

struct AVAudioFifo;
struct SwrContext;

namespace framelane::io {

/// Encodes afresh a track that a container cannot take as it is.
class AudioConverter {
 public:
  enum class To : std::uint8_t {
    aac,
    /// From time zero on without a break, for a container that has no timestamps.
    gapless_pcm,
  };

  /// Throws an Error if the track cannot be decoded. `output` names the file in messages.
  AudioConverter(const AudioTrack& track, To to, const std::string& output);

  /// Its `time_base` is that of the packets that come out.
  [[nodiscard]] const AVCodecContext& codec() const { return encoder_.codec(); }

  /// Each passes on the packets that are ready. A damaged packet leaves a gap, and gives false.
  [[nodiscard]] bool convert(const AVPacket& packet, const Encoder::Receiver& receive);
  void drain(const Encoder::Receiver& receive);

 private:
  [[nodiscard]] bool decode(const AVPacket* packet, const Encoder::Receiver& receive);
  void close_gap(std::int64_t samples, const Encoder::Receiver& receive);
  void encode_whole_frames(const Encoder::Receiver& receive);
  void resample(AVFrame* decoded);
  void encode(int samples, const Encoder::Receiver& receive);
  [[nodiscard]] ffmpeg::Owned<AVFrame> empty_frame() const;

  To to_;
  AVRational tick_;
  Encoder encoder_;
  ffmpeg::Owned<AVCodecContext> decoder_;
  std::shared_ptr<SwrContext> resampler_;
  std::shared_ptr<AVAudioFifo> samples_;
  /// Of the first of the samples.
  std::optional<std::int64_t> time_;
  /// How many of the next samples overlap those before them.
  std::int64_t surplus_ = 0;
};

}  // namespace framelane::io
