#include "io/aac_converter.hpp"

#include <fmt/format.h>

#include <algorithm>

extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

namespace framelane::io {
namespace {

using ffmpeg::own;

/// Rounded timestamps stray by less than this, and nobody hears it.
constexpr double shortest_gap_seconds = 0.01;

void describe_aac(const AVCodecParameters& source, AVCodecContext& aac) {
  constexpr std::array rates{8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000};
  const int channels = std::clamp(source.ch_layout.nb_channels, 1, 8);
  av_channel_layout_default(&aac.ch_layout, channels);
  aac.sample_fmt = AV_SAMPLE_FMT_FLTP;
  aac.sample_rate = std::ranges::count(rates, source.sample_rate) > 0 ? source.sample_rate : rates.back();
  aac.time_base = {1, aac.sample_rate};
  aac.bit_rate = std::int64_t{2} * aac.sample_rate * channels;  // 192 kbit/s for ordinary stereo.
  aac.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
}

}  // namespace

AacConverter::AacConverter(const AudioTrack& track, const std::string& output)
    : tick_(track.tick),
      encoder_(
          "aac", [&](AVCodecContext& aac) { describe_aac(*track.codec, aac); }, {}, "the audio of " + output),
      resampler_(swr_alloc(), [](SwrContext* resampler) { swr_free(&resampler); }),
      samples_(av_audio_fifo_alloc(codec().sample_fmt, codec().ch_layout.nb_channels, 1), av_audio_fifo_free) {
  if (!resampler_ || !samples_) throw std::bad_alloc();
  const AVCodec* decoder = avcodec_find_decoder(track.codec->codec_id);
  if (decoder == nullptr) throw Error("this FFmpeg has no decoder for it");
  decoder_ = own(avcodec_alloc_context3(decoder));
  encoder_.check(avcodec_parameters_to_context(decoder_.get(), track.codec.get()));
  decoder_->pkt_timebase = tick_;
  encoder_.check(avcodec_open2(decoder_.get(), decoder, nullptr));
}

bool AacConverter::convert(const AVPacket& packet, const Encoder::Receiver& receive) {
  return decode(&packet, receive);
}

void AacConverter::drain(const Encoder::Receiver& receive) {
  std::ignore = decode(nullptr, receive);
  if (time_) resample(nullptr);
  while (const int left = av_audio_fifo_size(samples_.get())) encode(std::min(left, codec().frame_size), receive);
  encoder_.drain(receive);
}

bool AacConverter::decode(const AVPacket* packet, const Encoder::Receiver& receive) {
  if (avcodec_send_packet(decoder_.get(), packet) < 0) return false;
  const ffmpeg::Owned<AVFrame> decoded = own(av_frame_alloc());
  while (true) {
    const int status = avcodec_receive_frame(decoder_.get(), decoded.get());
    if (status < 0) return status == AVERROR(EAGAIN) || status == AVERROR_EOF;
    if (decoded->pts != AV_NOPTS_VALUE) {
      const std::int64_t time =
          av_rescale_q(decoded->pts, tick_, codec().time_base) - av_audio_fifo_size(samples_.get());
      if (!time_ || static_cast<double>(time - *time_) > shortest_gap_seconds * codec().sample_rate) time_ = time;
    }
    time_ = time_.value_or(0);
    resample(decoded.get());
    while (av_audio_fifo_size(samples_.get()) >= codec().frame_size) encode(codec().frame_size, receive);
  }
}

/// Null gives what the resampler holds back.
void AacConverter::resample(AVFrame* decoded) {
  if (decoded != nullptr && decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
    av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
  }
  const ffmpeg::Owned<AVFrame> converted = empty_frame();
  int status = swr_convert_frame(resampler_.get(), converted.get(), decoded);
  if (status == AVERROR_INPUT_CHANGED) {
    swr_close(resampler_.get());
    status = swr_convert_frame(resampler_.get(), converted.get(), decoded);
  }
  encoder_.check(status);
  encoder_.check(
      av_audio_fifo_write(samples_.get(), reinterpret_cast<void**>(converted->extended_data), converted->nb_samples));
}

void AacConverter::encode(int samples, const Encoder::Receiver& receive) {
  const ffmpeg::Owned<AVFrame> frame = empty_frame();
  frame->nb_samples = samples;
  frame->pts = time_.value_or(0);
  time_ = frame->pts + samples;
  encoder_.check(av_frame_get_buffer(frame.get(), 0));
  encoder_.check(av_audio_fifo_read(samples_.get(), reinterpret_cast<void**>(frame->extended_data), samples));
  encoder_.send(frame.get(), receive);
}

ffmpeg::Owned<AVFrame> AacConverter::empty_frame() const {
  ffmpeg::Owned<AVFrame> frame = own(av_frame_alloc());
  frame->format = codec().sample_fmt;
  frame->sample_rate = codec().sample_rate;
  encoder_.check(av_channel_layout_copy(&frame->ch_layout, &codec().ch_layout));
  return frame;
}

}  // namespace framelane::io
