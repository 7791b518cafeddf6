#pragma once

#include <cstdint>
#include <string>

#include "io/ffmpeg.hpp"
#include "io/source.hpp"

namespace framelane::io {

/// The frames of a file's main video stream, as FFmpeg decodes them.
class Decoder {
 public:
  Decoder(const std::string& path, const Context& context);

  [[nodiscard]] SourceInfo info() const;
  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  [[nodiscard]] Ratio rate() const;
  [[nodiscard]] Ratio aspect(AVFrame& frame) const;
  [[nodiscard]] bool has_audio() const;

  /// Null at the end.
  [[nodiscard]] ffmpeg::Owned<AVFrame> next();
  /// The first thing that was wrong with the file, or an empty string.
  [[nodiscard]] std::string damage() const { return log_.first(); }

 private:
  void open_container();
  void probe_streams();
  void choose_stream();
  void open_codec(int threads);
  void feed();
  void check_limits(std::int64_t width, std::int64_t height) const;
  void check_refused_size() const;
  void check(int status) const;

  File file_;
  ffmpeg::Log log_;
  ffmpeg::Channel channel_;
  ffmpeg::Owned<AVFormatContext> container_;
  ffmpeg::Owned<AVCodecContext> codec_;
  ffmpeg::Owned<AVPacket> packet_;
  AVStream* stream_ = nullptr;
  bool is_still_ = false;
  bool draining_ = false;
  std::int64_t end_of_packets_ = 0;
};

}  // namespace framelane::io
