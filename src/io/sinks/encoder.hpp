#pragma once

#include <functional>
#include <map>
#include <string>

#include "io/ffmpeg.hpp"

namespace framelane::io {

/// One of FFmpeg's encoders, for frames of one type.
class Encoder {
 public:
  using Options = std::map<std::string, std::string>;
  using Receiver = std::function<void(AVPacket&)>;

  struct Moment {
    std::int64_t time = 0;
    /// Whether the frame must be one that a decoder can start from.
    bool is_key = false;
  };

  /// `describe` says what the frames are like, and `output` names the file in messages.
  Encoder(const char* codec, const std::function<void(AVCodecContext&)>& describe, const Options& options,
          std::string output);

  [[nodiscard]] const AVCodecContext& codec() const { return *codec_; }
  /// An open encoder heeds only a few.
  void set(const Options& options);

  /// Each passes on the packets that are ready. A frame's pixels are not copied.
  void encode(const Frame& frame, Moment moment, const Receiver& receive);
  void send(const AVFrame* frame, const Receiver& receive);
  void drain(const Receiver& receive) { send(nullptr, receive); }

  /// Throws an Error with the cause of a failing status.
  void check(int status) const;

 private:
  std::string output_;
  ffmpeg::Log log_;
  ffmpeg::Owned<AVCodecContext> codec_;
  ffmpeg::Owned<AVFrame> frame_;
  ffmpeg::Owned<AVPacket> packet_;
};

/// An encoder's failure, for a caller who can try another.
class EncoderError : public Error {
 public:
  EncoderError(const std::string& output, const std::string& reason)
      : Error("cannot encode " + output + ": " + reason), cause_(reason) {}

  [[nodiscard]] const char* cause() const { return cause_.what(); }

 private:
  Error cause_;
};

}  // namespace framelane::io
