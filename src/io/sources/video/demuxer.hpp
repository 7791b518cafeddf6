#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "io/address.hpp"
#include "io/ffmpeg.hpp"
#include "io/source.hpp"

namespace framelane::io {

/// Decoders test their limit against a width that they have rounded up.
inline constexpr std::int64_t max_decoded_pixels = max_pixels + std::int64_t{64} * max_side;

/// The packets of a file's or an RTSP stream's main video. Those of its sound go to the context's listener, if it has
/// one.
///
/// One thread at a time may read packets. Others may call the const members meanwhile.
class Demuxer {
 public:
  Demuxer(const std::string& path, const Context& context);

  [[nodiscard]] SourceInfo info() const;
  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// As they were at the start.
  [[nodiscard]] const AVCodecParameters& parameters() const { return *parameters_; }
  [[nodiscard]] Ratio tick() const { return {stream_->time_base.num, stream_->time_base.den}; }
  [[nodiscard]] Ratio rate() const { return rate_; }
  [[nodiscard]] Ratio aspect(AVFrame& frame) const;
  [[nodiscard]] bool has_audio() const { return has_audio_; }
  [[nodiscard]] bool is_network() const { return !file_; }
  [[nodiscard]] bool is_still() const { return is_still_; }
  [[nodiscard]] bool is_compressed_video() const { return !is_still_ && parameters_->codec_id != AV_CODEC_ID_RAWVIDEO; }

  /// Null at the end.
  [[nodiscard]] ffmpeg::Owned<AVPacket> next();
  /// Makes a `next` that waits for data, now or later, throw Stopped. Any thread may call it.
  void interrupt() { interruption_.request_stop(); }

  /// Holds the first thing that was wrong with the file.
  [[nodiscard]] ffmpeg::Log& log() { return log_; }
  [[nodiscard]] std::string damage() const { return log_.first(); }

  /// These throw an Error that names the file.
  void check(int status) const;
  void check(int status, const ffmpeg::Log& log) const;
  void check_limits(std::int64_t width, std::int64_t height) const;
  void check_refused_size(const ffmpeg::Log& log) const;

 private:
  void open_file(const std::string& path);
  void connect(const Address& address);
  void open_container(const char* url, const AVInputFormat* format, AVDictionary** options = nullptr);
  void rethrow() const;
  void probe_streams();
  void choose_streams();
  void note_ending(int status);

  std::stop_source interruption_;
  const Context& context_;
  std::string name_;
  std::optional<File> file_;
  ffmpeg::Log log_;
  std::optional<ffmpeg::Channel> channel_;
  ffmpeg::Owned<AVFormatContext> container_;
  AVStream* stream_ = nullptr;
  ffmpeg::Owned<AVCodecParameters> parameters_;
  Ratio rate_;
  bool has_audio_ = false;
  AudioListener* listener_;
  std::vector<const AVStream*> heard_;
  bool is_still_ = false;
  std::int64_t end_of_packets_ = 0;
};

}  // namespace framelane::io
