#include "io/decoder.hpp"

#include <fmt/format.h>

namespace framelane::io {

using ffmpeg::own;

Decoder::Decoder(Demuxer& demuxer, int threads) : demuxer_(demuxer), log_(demuxer.log()) {
  const ffmpeg::Log::Listening listening(log_);
  const AVCodecID id = demuxer.stream().codecpar->codec_id;
  const AVCodec* codec = avcodec_find_decoder(id);
  if (codec == nullptr) {
    throw Error(
        fmt::format("cannot read {}: this FFmpeg has no decoder for {}", demuxer.info().name, avcodec_get_name(id)));
  }
  codec_ = own(avcodec_alloc_context3(codec));
  demuxer.check(avcodec_parameters_to_context(codec_.get(), demuxer.stream().codecpar));
  codec_->opaque = &log_;
  codec_->pkt_timebase = demuxer.stream().time_base;
  codec_->max_pixels = max_decoded_pixels;
  codec_->thread_count = demuxer.is_still() ? 1 : threads;
  codec_->flags |= AV_CODEC_FLAG_UNALIGNED;  // Otherwise a crop on the left is rounded down.
  demuxer.check(avcodec_open2(codec_.get(), codec, nullptr));
}

ffmpeg::Owned<AVFrame> Decoder::next() {
  ffmpeg::Owned<AVFrame> frame = own(av_frame_alloc());
  const ffmpeg::Log::Listening listening(log_);
  while (true) {
    const int status = avcodec_receive_frame(codec_.get(), frame.get());
    if (status >= 0) break;
    if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && draining_)) {
      demuxer_.check_refused_size();
      return nullptr;
    }
    if (status == AVERROR(ENOMEM)) demuxer_.check(status);
    if (status != AVERROR(EAGAIN)) log_.add(log_.cause(status));
    if (!draining_) feed();
  }
  demuxer_.check_limits(frame->width, frame->height);
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) log_.add("a frame has errors");
  return frame;
}

/// Offers the decoder the stream's next packet, or else tells it that there is no more.
void Decoder::feed() {
  if (!packet_) packet_ = demuxer_.next();
  const int status = avcodec_send_packet(codec_.get(), packet_.get());
  if (status == AVERROR(EAGAIN)) return;  // After an error it can still hold frames, which must come out first.
  if (status < 0) log_.add(log_.cause(status));
  draining_ = !packet_;
  packet_.reset();
}

}  // namespace framelane::io
