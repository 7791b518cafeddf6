#include "io/sinks/audio_converter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

namespace framelane::io {
namespace {

using ffmpeg::own;

/// Rounded timestamps stray by less than this, and nobody hears it.
constexpr double shortest_gap_seconds = 0.01;

/// As AAC has it. PCM takes any number.
constexpr int frame_samples = 1024;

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

void describe_pcm(const AVCodecParameters& source, AVCodecContext& pcm) {
  describe_aac(source, pcm);
  pcm.sample_fmt = AV_SAMPLE_FMT_S16;
  pcm.bit_rate = 0;
}

}  // namespace

AudioConverter::AudioConverter(const AudioTrack& track, To to, const std::string& output)
    : to_(to),
      tick_(track.tick),
      encoder_(
          to == To::aac ? "aac" : "pcm_s16le",
          [&](AVCodecContext& codec) { (to == To::aac ? describe_aac : describe_pcm)(*track.codec, codec); }, {},
          "the audio of " + output),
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

bool AudioConverter::convert(const AVPacket& packet, const Encoder::Receiver& receive) {
  return decode(&packet, receive);
}

void AudioConverter::drain(const Encoder::Receiver& receive) {
  std::ignore = decode(nullptr, receive);
  if (time_) resample(nullptr);
  while (const int left = av_audio_fifo_size(samples_.get())) encode(std::min(left, frame_samples), receive);
  encoder_.drain(receive);
}

bool AudioConverter::decode(const AVPacket* packet, const Encoder::Receiver& receive) {
  if (avcodec_send_packet(decoder_.get(), packet) < 0) return false;
  const ffmpeg::Owned<AVFrame> decoded = own(av_frame_alloc());
  while (true) {
    const int status = avcodec_receive_frame(decoder_.get(), decoded.get());
    if (status < 0) return status == AVERROR(EAGAIN) || status == AVERROR_EOF;
    if (decoded->pts != AV_NOPTS_VALUE) {
      const std::int64_t time =
          av_rescale_q(decoded->pts, tick_, codec().time_base) - av_audio_fifo_size(samples_.get());
      const std::int64_t gap = time - time_.value_or(0) + surplus_;
      const bool is_heard = static_cast<double>(std::abs(gap)) > shortest_gap_seconds * codec().sample_rate;
      if (to_ == To::aac) {
        if (!time_ || (is_heard && gap > 0)) time_ = time;
      } else if (is_heard) {
        close_gap(gap, receive);
      }
    }
    time_ = time_.value_or(0);
    resample(decoded.get());
    encode_whole_frames(receive);
  }
}

/// Adds silence or, for a negative gap, has that much of what follows left out.
void AudioConverter::close_gap(std::int64_t samples, const Encoder::Receiver& receive) {
  const std::int64_t missing = samples - surplus_;
  surplus_ = std::max<std::int64_t>(-missing, 0);
  std::vector<std::int16_t> silence(static_cast<std::size_t>(frame_samples) * codec().ch_layout.nb_channels);
  void* data = silence.data();
  for (std::int64_t left = missing; left > 0; left -= frame_samples) {
    encoder_.check(
        av_audio_fifo_write(samples_.get(), &data, static_cast<int>(std::min<std::int64_t>(left, frame_samples))));
    encode_whole_frames(receive);
  }
}

void AudioConverter::encode_whole_frames(const Encoder::Receiver& receive) {
  while (av_audio_fifo_size(samples_.get()) >= frame_samples) encode(frame_samples, receive);
}

/// Null gives what the resampler holds back.
void AudioConverter::resample(AVFrame* decoded) {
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
  // Only PCM has a surplus, and its channels share one plane.
  const int skipped = static_cast<int>(std::min<std::int64_t>(surplus_, converted->nb_samples));
  surplus_ -= skipped;
  void* rest =
      skipped == 0 ? nullptr : converted->data[0] + sizeof(std::int16_t) * skipped * codec().ch_layout.nb_channels;
  void** planes = skipped == 0 ? reinterpret_cast<void**>(converted->extended_data) : &rest;
  encoder_.check(av_audio_fifo_write(samples_.get(), planes, converted->nb_samples - skipped));
}

void AudioConverter::encode(int samples, const Encoder::Receiver& receive) {
  const ffmpeg::Owned<AVFrame> frame = empty_frame();
  frame->nb_samples = samples;
  frame->pts = time_.value_or(0);
  time_ = frame->pts + samples;
  encoder_.check(av_frame_get_buffer(frame.get(), 0));
  encoder_.check(av_audio_fifo_read(samples_.get(), reinterpret_cast<void**>(frame->extended_data), samples));
  encoder_.send(frame.get(), receive);
}

ffmpeg::Owned<AVFrame> AudioConverter::empty_frame() const {
  ffmpeg::Owned<AVFrame> frame = own(av_frame_alloc());
  frame->format = codec().sample_fmt;
  frame->sample_rate = codec().sample_rate;
  encoder_.check(av_channel_layout_copy(&frame->ch_layout, &codec().ch_layout));
  return frame;
}

}  // namespace framelane::io
