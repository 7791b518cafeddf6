#pragma once

#include <functional>
#include <string>

#include "io/ffmpeg.hpp"

namespace framelane::io {

/// One of FFmpeg's encoders, for frames of one type.
class Encoder {
 public:
  struct Settings {
    const char* codec;
    AVPixelFormat format;
    /// As `key=value:key=value`.
    std::string options;
  };
  using Receiver = std::function<void(AVPacket&)>;

  /// `output` names the file in messages.
  Encoder(const Settings& settings, const Picture& first, std::string output);

  [[nodiscard]] const AVCodecContext& codec() const { return *codec_; }

  /// Each passes on the packets that are ready. `time` is in the first picture's ticks.
  void encode(const Frame& frame, std::int64_t time, const Receiver& receive);
  void drain(const Receiver& receive) { send(nullptr, receive); }

 private:
  void send(const AVFrame* frame, const Receiver& receive);
  void check(int status) const;

  std::string output_;
  ffmpeg::Log log_;
  ffmpeg::Owned<AVCodecContext> codec_;
  ffmpeg::Owned<AVFrame> frame_;
  ffmpeg::Owned<AVPacket> packet_;
};

}  // namespace framelane::io
