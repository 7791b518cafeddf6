#pragma once

#include "io/demuxer.hpp"

namespace framelane::io {

/// The frames of a demuxer's video stream, as FFmpeg decodes them.
class Decoder {
 public:
  Decoder(Demuxer& demuxer, int threads);

  /// Null at the end.
  [[nodiscard]] ffmpeg::Owned<AVFrame> next();

 private:
  void feed();

  Demuxer& demuxer_;
  ffmpeg::Log& log_;
  ffmpeg::Owned<AVCodecContext> codec_;
  ffmpeg::Owned<AVPacket> packet_;
  bool draining_ = false;
};

}  // namespace framelane::io
