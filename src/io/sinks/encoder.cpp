#include "io/sinks/encoder.hpp"

#include <fmt/format.h>

namespace framelane::io {
namespace {

/// A reference that keeps the pixels alive. Without one FFmpeg would copy them.
AVBufferRef* lend(const Frame& frame) {
  auto held = std::make_unique<Frame>(frame);
  const auto release = [](void* owner, std::uint8_t*) {
    const std::unique_ptr<Frame> last(static_cast<Frame*>(owner));
  };
  AVBufferRef* buffer = av_buffer_create(frame.view().planes[0].data, 0, release, held.get(), AV_BUFFER_FLAG_READONLY);
  if (buffer == nullptr) throw std::bad_alloc();
  std::ignore = held.release();
  return buffer;
}

}  // namespace

Encoder::Encoder(const char* codec, const std::function<void(AVCodecContext&)>& describe, const Options& options,
                 std::string output)
    : output_(std::move(output)), frame_(ffmpeg::own(av_frame_alloc())), packet_(ffmpeg::own(av_packet_alloc())) {
  const AVCodec* found = avcodec_find_encoder_by_name(codec);
  if (found == nullptr) throw EncoderError(output_, fmt::format("this FFmpeg lacks {}", codec));
  const ffmpeg::Log::Listening listening(log_);
  codec_ = ffmpeg::own(avcodec_alloc_context3(found));
  codec_->opaque = &log_;
  describe(*codec_);
  set(options);
  check(avcodec_open2(codec_.get(), found, nullptr));
}

void Encoder::set(const Options& options) {
  for (const auto& [key, value] : options) {
    check(av_opt_set(codec_.get(), key.c_str(), value.c_str(), AV_OPT_SEARCH_CHILDREN));
  }
}

void Encoder::encode(const Frame& frame, Moment moment, const Receiver& receive) {
  frame_->buf[0] = lend(frame);
  for (int p = 0; p < plane_count(frame.type().format); ++p) {
    frame_->data[p] = frame.view().planes[p].data;
    frame_->linesize[p] = static_cast<int>(frame.view().planes[p].stride);
  }
  frame_->format = codec_->pix_fmt;
  frame_->width = codec_->width;
  frame_->height = codec_->height;
  frame_->color_range = codec_->color_range;
  frame_->colorspace = codec_->colorspace;
  frame_->sample_aspect_ratio = codec_->sample_aspect_ratio;
  if (codec_->hw_frames_ctx != nullptr) {
    frame_->hw_frames_ctx = ffmpeg::own(av_buffer_ref(codec_->hw_frames_ctx)).release();
  }
  frame_->pts = moment.time;
  if (moment.is_key) frame_->pict_type = AV_PICTURE_TYPE_I;
  send(frame_.get(), receive);
  av_frame_unref(frame_.get());
}

void Encoder::send(const AVFrame* frame, const Receiver& receive) {
  check(avcodec_send_frame(codec_.get(), frame));
  while (true) {
    const int status = avcodec_receive_packet(codec_.get(), packet_.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
    check(status);
    receive(*packet_);
  }
}

void Encoder::check(int status) const {
  if (status < 0) throw EncoderError(output_, log_.cause(status));
}

}  // namespace framelane::io
