#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/ffmpeg.hpp"
#include "io/source.hpp"

namespace framelane::io {

/// Decoders test their limit against a width that they have rounded up.
inline constexpr std::int64_t max_decoded_pixels = max_pixels + std::int64_t{64} * max_side;

/// The packets of a file's main video stream. Those of its sound go to the context's listener, if it has one.
class Demuxer {
 public:
  Demuxer(const std::string& path, const Context& context);

  [[nodiscard]] SourceInfo info() const;
  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  [[nodiscard]] Ratio rate() const;
  [[nodiscard]] Ratio aspect(AVFrame& frame) const;
  [[nodiscard]] bool has_audio() const;
  [[nodiscard]] bool is_still() const { return is_still_; }

  /// Null at the end.
  [[nodiscard]] ffmpeg::Owned<AVPacket> next();

  /// Holds the first thing that was wrong with the file. Its decoders report here too.
  [[nodiscard]] ffmpeg::Log& log() { return log_; }
  [[nodiscard]] std::string damage() const { return log_.first(); }

  /// These throw an Error that names the file.
  void check(int status) const;
  void check_limits(std::int64_t width, std::int64_t height) const;
  void check_refused_size() const;

 private:
  void open_container();
  void probe_streams();
  void choose_streams();
  void note_ending(int status);

  File file_;
  ffmpeg::Log log_;
  ffmpeg::Channel channel_;
  ffmpeg::Owned<AVFormatContext> container_;
  AVStream* stream_ = nullptr;
  AudioListener* listener_;
  std::vector<const AVStream*> heard_;
  bool is_still_ = false;
  std::int64_t end_of_packets_ = 0;
};

}  // namespace framelane::io
