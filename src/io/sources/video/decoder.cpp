#include "io/sources/video/decoder.hpp"

#include <fmt/format.h>

#include <utility>

namespace framelane::io {
namespace {

using ffmpeg::own;

/// The most frames that H.264 holds back to reorder them.
constexpr int most_reordered = 16;

ffmpeg::Owned<AVPacket> shared(const Portion::Packet& packet, int more_flags = 0) {
  ffmpeg::Owned<AVPacket> copy = own(av_packet_clone(packet.get()));
  copy->flags |= more_flags;
  return copy;
}

/// Each further thread holds a frame back, so a live input gets only as many as it needs: one for each 1080p30.
int threads_for(const Demuxer& demuxer, const Context& context) {
  constexpr double pixels_a_second_for_a_thread = 70e6;
  if (demuxer.is_still()) return 1;
  if (!context.is_live()) return context.threads();
  const double pixels = demuxer.rate().value() * demuxer.parameters().width * demuxer.parameters().height;
  return static_cast<int>(std::min<double>(1 + pixels / pixels_a_second_for_a_thread, context.cores()));
}

class SerialDecoding final : public Decoding {
 public:
  SerialDecoding(Feed& feed, const Demuxer& demuxer, Context& context, Nvdec* nvdec)
      : feed_(feed), decoder_(demuxer, context, threads_for(demuxer, context), nvdec) {}

  std::optional<Decoded> next() override {
    while (true) {
      if (std::optional<Decoded> decoded = decoder_.receive()) return decoded;
      if (std::exchange(is_ending_, false)) return std::nullopt;
      const std::optional<Portion> portion = feed_.next();
      is_ending_ = !portion || portion->role == Portion::Role::leave;
      decoder_.send(portion);
    }
  }

  [[nodiscard]] std::string damage() const override { return decoder_.damage(); }
  [[nodiscard]] int decoders() const override { return 1; }

 private:
  Feed& feed_;
  Decoder decoder_;
  bool is_ending_ = false;
};

/// A still says its size only to its decoder, which can be given a limit on pixels but none on a side.
int allocate_still(AVCodecContext* codec, AVFrame* frame, int flags) {
  if (std::max(codec->width, codec->height) <= max_side) return avcodec_default_get_buffer2(codec, frame, flags);
  av_log(codec, AV_LOG_ERROR, "Picture size %dx%d is invalid", codec->width, codec->height);
  return AVERROR(EINVAL);
}

}  // namespace

Decoder::Decoder(const Demuxer& demuxer, Context& context, int threads, Nvdec* nvdec) : demuxer_(demuxer) {
  if (nvdec == nullptr) reusable_as_ = DecoderKind::of(demuxer, threads);
  if (reusable_as_) codec_ = take_idle_decoder(*reusable_as_);
  if (codec_) {
    codec_->opaque = &log_;
  } else {
    open(context, threads, nvdec);
  }
}

Decoder::~Decoder() {
  if (!reusable_as_) return;
  avcodec_flush_buffers(codec_.get());
  codec_->flags2 &= ~AV_CODEC_FLAG2_SHOW_ALL;
  if (damage().empty()) keep_idle_decoder(*std::move(reusable_as_), std::move(codec_));
}

void Decoder::open(Context& context, int threads, Nvdec* nvdec) {
  const ffmpeg::Log::Listening listening(log_);
  const AVCodecID id = demuxer_.parameters().codec_id;
  const AVCodec* codec = avcodec_find_decoder(id);
  if (codec == nullptr) {
    throw Error(
        fmt::format("cannot read {}: this FFmpeg has no decoder for {}", demuxer_.name(), avcodec_get_name(id)));
  }
  codec_ = own(avcodec_alloc_context3(codec));
  check(avcodec_parameters_to_context(codec_.get(), &demuxer_.parameters()));
  codec_->opaque = &log_;
  codec_->pkt_timebase = ffmpeg::rational(demuxer_.tick());
  codec_->max_pixels = max_decoded_pixels;
  if (demuxer_.is_still()) codec_->get_buffer2 = allocate_still;
  codec_->thread_count = nvdec != nullptr ? 1 : threads;
  codec_->flags |= AV_CODEC_FLAG_UNALIGNED;  // Otherwise a crop on the left is rounded down.
  if (nvdec != nullptr) session_.emplace(*nvdec, *codec_, context);
  check(avcodec_open2(codec_.get(), codec, nullptr));
}

void Decoder::send(const std::optional<Portion>& portion) {
  if (!portion) {
    queue_.emplace_back();
    return;
  }
  log_.add(portion->damage);
  const bool has_new_header =
      av_packet_get_side_data(portion->packet.get(), AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr;
  if (portion->follows_parameter_sets || has_new_header) reusable_as_.reset();
  if (session_) session_->set_monochrome(portion->is_monochrome);
  if (portion->role == Portion::Role::enter) {
    enter(*portion);
  } else if (portion->role == Portion::Role::leave) {
    leave(*portion);
  } else {
    queue_.push_back({shared(portion->packet)});
    // A stream that was cut at an open entry lacks what its first leading pictures need.
    for (const Portion::Packet& packet : portion->leading) queue_.push_back({shared(packet), is_fresh_});
  }
  owed_ += portion->frames();
  is_fresh_ = false;
}

void Decoder::enter(const Portion& portion) {
  if (std::exchange(is_draining_, false) || portion.entry == Entry::open) avcodec_flush_buffers(codec_.get());
  owed_ = 0;
  // The entry is known to be exact. FFmpeg would doubt it, and drop frames, if the stream ended soon after.
  codec_->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
  queue_.push_back({ffmpeg::prefixed(portion.parameter_sets, *portion.packet)});
  // They come out wrong, but H.264 counts them when it numbers its references.
  for (const Portion::Packet& packet : portion.leading) queue_.push_back({shared(packet, AV_PKT_FLAG_DISCARD), true});
}

void Decoder::leave(const Portion& portion) {
  // A drained decoder must be flushed, and for H.264 FFmpeg then builds NVDEC's anew, which takes longer than a run.
  if (codec_->codec_id == AV_CODEC_ID_H264 && codec_->thread_count == 1 && portion.entry == Entry::closed) {
    pusher_ = portion.packet;
    pushes_left_ = most_reordered;
    return;
  }
  if (!portion.leading.empty()) queue_.push_back({shared(portion.packet, AV_PKT_FLAG_DISCARD), true});
  for (const Portion::Packet& packet : portion.leading) queue_.push_back({shared(packet)});
  queue_.emplace_back();
}

std::optional<Decoded> Decoder::receive(WaitingRoom* room) {
  const ffmpeg::Log::Listening listening(log_);
  ffmpeg::Owned<AVFrame> frame = own(av_frame_alloc());
  while (true) {
    const int status = avcodec_receive_frame(codec_.get(), frame.get());
    if (status >= 0) return finish(std::move(frame), room);
    if (status == AVERROR(ENOMEM)) check(status);
    if (status == AVERROR_EOF) {
      demuxer_.check_refused_size(log_);
      queue_.clear();
      return std::nullopt;
    }
    if (status != AVERROR(EAGAIN)) {
      log_.add(log_.cause(status));
    } else if (!offer_packet()) {
      return std::nullopt;
    }
  }
}

/// False if there is none.
bool Decoder::offer_packet() {
  if (queue_.empty() && pusher_) {
    if (owed_ > 0 && pushes_left_-- > 0) {
      queue_.push_back({shared(pusher_, AV_PKT_FLAG_DISCARD), true});
    } else {
      if (owed_ != 0) queue_.emplace_back();  // Damage has upset the count.
      pusher_.reset();
    }
  }
  if (queue_.empty()) return false;

  const Queued next = std::move(queue_.front());
  queue_.pop_front();
  ffmpeg::Log& log = next.is_quiet ? ignored_ : log_;
  const ffmpeg::Log::Listening listening(log);
  codec_->opaque = &log;
  const int status = avcodec_send_packet(codec_.get(), next.packet.get());
  codec_->opaque = &log_;
  if (status == AVERROR(ENOMEM)) check(status);
  if (status < 0) log.add(log.cause(status));
  is_draining_ = !next.packet;
  return true;
}

Decoded Decoder::finish(ffmpeg::Owned<AVFrame> frame, WaitingRoom* room) {
  --owed_;
  // FFmpeg counts the stamps that do not rise, and from then on trusts them less.
  if (std::exchange(last_stamp_, frame->pts) >= frame->pts || ffmpeg::is_interlaced(*frame)) reusable_as_.reset();
  demuxer_.check_limits(frame->width, frame->height);
  if (ffmpeg::has_errors(*frame)) log_.add("a frame has errors");
  if (!session_ || frame->format != AV_PIX_FMT_CUDA) return {room != nullptr ? room->copy(*frame) : std::move(frame)};
  Frame pixels = session_->take_pixels(*frame, room != nullptr);
  return {std::move(frame), std::move(pixels)};
}

void Decoder::check(int status) const { demuxer_.check(status, log_); }

std::unique_ptr<Decoding> decode_serially(Feed& feed, const Demuxer& demuxer, Context& context, Nvdec* nvdec) {
  return std::make_unique<SerialDecoding>(feed, demuxer, context, nvdec);
}

}  // namespace framelane::io
