#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "framelane/frame.hpp"
#include "io/file.hpp"
#include "io/picture.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

/// FFmpeg's objects with owners, its names for ours, and all that differs between its versions 5.1 and 8.
namespace framelane::io::ffmpeg {

struct Free {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
  void operator()(AVCodecParserContext* parser) const { av_parser_close(parser); }
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVFormatContext* container) const;
  void operator()(AVIOContext* io) const;
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

/// Takes what one of FFmpeg's allocating functions returned.
template <class T>
[[nodiscard]] Owned<T> own(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owned<T>(object);
}

/// Hears the errors that FFmpeg logs. Its statuses are vague, and some damage is reported nowhere else.
///
/// It hears a codec or container whose `opaque` points to it, from any thread, and must outlive them.
class Log {
 public:
  /// Lets the log hear, too, whatever this thread does inside FFmpeg, for as long as it lives.
  class Listening {
   public:
    explicit Listening(Log& log);
    Listening(const Listening&) = delete;
    Listening& operator=(const Listening&) = delete;
    ~Listening();

   private:
    Log* outer_;
  };

  Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  /// Keeps the message if it is the first.
  void add(std::string_view message);
  [[nodiscard]] std::string first() const;
  /// Forgets what came after `first` returned this.
  void reset(std::string first);
  /// The first message, or else what a failing status means.
  [[nodiscard]] std::string cause(int status) const;

 private:
  mutable std::mutex mutex_;
  std::string first_;
};

/// Lets FFmpeg read or write a File, so that it never interprets a name.
class Channel {
 public:
  enum class Direction : std::uint8_t { read, write };

  Channel(File& file, Direction direction);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] AVIOContext* get() const { return io_.get(); }
  /// Throws what the File threw, which could not pass through FFmpeg.
  void rethrow() const;

 private:
  template <class Call>
  static auto guarded(void* self, Call call);

  File& file_;
  std::exception_ptr failure_;
  Owned<AVIOContext> io_;
};

/// A peer that is silent for this long is taken to be gone.
inline constexpr std::int64_t network_patience_us = 5'000'000;

[[nodiscard]] Owned<AVPacket> prefixed(std::span<const std::uint8_t> prefix, const AVPacket& packet);
AVStream* add_stream(AVFormatContext& container, const AVCodecParameters& codec, AVRational tick);
[[nodiscard]] std::string meaning_of(int status);

/// The name of the muxer that files with this extension belong to, or an empty string.
[[nodiscard]] std::string_view container_named(const std::string& extension);

/// The format with the same bytes, if there is one.
[[nodiscard]] std::optional<Format> format_of(AVPixelFormat format);
[[nodiscard]] AVPixelFormat pixel_format_of(Format format);
[[nodiscard]] Colour colour_of(const AVFrame& frame);
/// Describes frames of this type to an encoder, with their size, colour and timing.
void describe(const FrameType& type, const Tags& tags, AVCodecContext& encoder);

[[nodiscard]] inline AVRational rational(Ratio ratio) { return {ratio.numerator, ratio.denominator}; }

/// The nine entries of the frame's display matrix, or else of the stream's, or null.
[[nodiscard]] const std::int32_t* display_matrix(const AVStream& stream, const AVFrame& frame);
[[nodiscard]] bool is_interlaced(const AVFrame& frame);
[[nodiscard]] bool is_key(const AVFrame& frame);
[[nodiscard]] bool has_errors(const AVFrame& frame);

}  // namespace framelane::io::ffmpeg
