#pragma once

#include <deque>
#include <optional>
#include <string>

#include "io/sources/video/feed.hpp"
#include "io/sources/video/idle_decoders.hpp"
#include "io/sources/video/nvdec.hpp"
#include "io/sources/video/waiting_room.hpp"

namespace framelane::io {

struct Decoded {
  /// It has no pixels of its own if they are `on_gpu`.
  ffmpeg::Owned<AVFrame> frame;
  std::optional<Frame> on_gpu{};
};

/// One of FFmpeg's decoders, which turns portions into frames.
class Decoder {
 public:
  /// With `nvdec` it has one thread. The arguments must outlive it.
  Decoder(const Demuxer& demuxer, Context& context, int threads, Nvdec* nvdec = nullptr);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  /// Nothing means the end of the stream. After that, or a portion to leave at, all that it holds comes out.
  void send(const std::optional<Portion>& portion);
  /// Nothing once it has given all that it can. A frame that will not be used for a while needs a room, and is then
  /// copied out of the decoder's memory.
  [[nodiscard]] std::optional<Decoded> receive(WaitingRoom* room = nullptr);

  /// The first thing that was wrong with what it was sent, or an empty string.
  [[nodiscard]] std::string damage() const { return log_.first(); }

 private:
  struct Queued {
    ffmpeg::Owned<AVPacket> packet;
    /// Whether errors in it are expected, or are another decoder's to report.
    bool is_quiet = false;
  };

  void open(Context& context, int threads, Nvdec* nvdec);
  void enter(const Portion& portion);
  void leave(const Portion& portion);
  [[nodiscard]] bool offer_packet();
  [[nodiscard]] Decoded finish(ffmpeg::Owned<AVFrame> frame, WaitingRoom* room);
  void check(int status) const;

  const Demuxer& demuxer_;
  ffmpeg::Log log_;
  ffmpeg::Log ignored_;
  std::optional<NvdecSession> session_;
  ffmpeg::Owned<AVCodecContext> codec_;
  /// Nothing once the codec has learnt something of this stream that a flush would not make it forget.
  std::optional<DecoderKind> reusable_as_;
  std::int64_t last_stamp_ = AV_NOPTS_VALUE;

  std::deque<Queued> queue_;
  bool is_fresh_ = true;
  bool is_draining_ = false;
  /// The frames of the portions since it entered that have not come out.
  std::int64_t owed_ = 0;
  /// A key frame that is decoded unseen, up to `pushes_left_` times, to push out those frames.
  Portion::Packet pusher_;
  int pushes_left_ = 0;
};

/// A feed's frames in order, however they are decoded.
class Decoding {
 public:
  virtual ~Decoding() = default;

  /// Nothing at the feed's end, and once at each pause. Only then may others use the feed.
  [[nodiscard]] virtual std::optional<Decoded> next() = 0;
  /// The first thing that was wrong with the frames so far, or an empty string.
  [[nodiscard]] virtual std::string damage() const = 0;
  /// How many decoders have been started.
  [[nodiscard]] virtual int decoders() const = 0;
};

/// One decoder, on the caller's thread. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<Decoding> decode_serially(Feed& feed, const Demuxer& demuxer, Context& context,
                                                        Nvdec* nvdec = nullptr);

}  // namespace framelane::io
