#include "io/sinks/muxer.hpp"

#include <fmt/format.h>

#include <algorithm>

extern "C" {
#include <libavcodec/adts_parser.h>
}

namespace framelane::io {
namespace {

using ffmpeg::add_stream;
using ffmpeg::own;

/// The most that a live file is behind: once while its streams are interleaved, and once in an unfinished piece.
constexpr std::int64_t live_piece_ms = 250;
/// Jitter may crowd a few frames into one of AVI's places. More would put them visibly out of step.
constexpr int most_late_frames = 2;
/// The most that an MP4 adds to a track's parameter sets, and to a packet for its place in the index and its framing.
constexpr int most_track_bytes = 4096;
constexpr int most_packet_bytes = 128;

ffmpeg::Owned<AVFormatContext> make_container(const char* name) {
  AVFormatContext* container = nullptr;
  if (avformat_alloc_output_context2(&container, nullptr, name, nullptr) < 0) {
    throw Error(fmt::format("this FFmpeg cannot write {}", name));
  }
  return own(container);
}

/// FFmpeg's lists of a container's codecs include some that it then refuses, so this writes a header to find out.
bool takes_as_it_is(const char* name, const AudioTrack& track) {
  ffmpeg::Log refusals;
  const ffmpeg::Log::Listening listening(refusals);
  const ffmpeg::Owned<AVFormatContext> trial = make_container(name);
  add_stream(*trial, *track.codec, track.tick);
  if (avio_open_dyn_buf(&trial->pb) < 0) throw std::bad_alloc();
  const bool taken = avformat_write_header(trial.get(), nullptr) >= 0;
  std::uint8_t* header = nullptr;
  avio_close_dyn_buf(trial->pb, &header);
  av_free(header);
  return taken;
}

/// AAC from a broadcast has a header on each packet, which the muxer strips, failing on one that it cannot.
bool has_bad_adts_header(const AVCodecParameters& codec, const AVPacket& packet) {
  if (codec.codec_id != AV_CODEC_ID_AAC || codec.extradata_size > 0) return false;
  std::uint32_t samples = 0;
  std::uint8_t blocks = 0;
  if (packet.size < AV_AAC_ADTS_HEADER_SIZE || av_adts_header_parse(packet.data, &samples, &blocks) < 0) return true;
  const bool has_checksum = (packet.data[1] & 1) == 0;
  return has_checksum && (blocks > 1 || packet.size <= AV_AAC_ADTS_HEADER_SIZE + 2);
}

/// The byte that uncompressed silence is made of. Nothing for any other codec.
std::optional<std::uint8_t> silence_in(AVCodecID codec) {
  if (codec == AV_CODEC_ID_PCM_U8) return 0x80;
  if (codec == AV_CODEC_ID_PCM_MULAW) return 0xff;
  if (codec == AV_CODEC_ID_PCM_ALAW) return 0xd5;
  const std::string_view name = avcodec_get_name(codec);
  return name.starts_with("pcm_s") || name.starts_with("pcm_f") ? std::optional<std::uint8_t>(0) : std::nullopt;
}

bool is_avi(const AVFormatContext& container) { return std::string_view(container.oformat->name) == "avi"; }
bool is_matroska(const AVFormatContext& container) { return std::string_view(container.oformat->name) == "matroska"; }

}  // namespace

Muxer::Muxer(const char* container, File& file, std::string name, const AVCodecParameters& video, const Tags& first,
             std::int64_t origin, Context& context)
    : file_(file),
      name_(std::move(name)),
      context_(context),
      tick_(ffmpeg::rational(first.tick)),
      origin_(origin),
      channel_(file, ffmpeg::Channel::Direction::write),
      container_(make_container(container)),
      packet_(own(av_packet_alloc())) {
  container_->opaque = &log_;
  container_->pb = channel_.get();
  add_video(video, first);
  if (first.sound) {
    for (const AudioTrack& track : first.sound->tracks) tracks_.push_back(add_audio(track));
  }
  choose_layout();
  check(avformat_write_header(container_.get(), nullptr));
}

void Muxer::add_video(const AVCodecParameters& video, const Tags& first) {
  // AVI has no timestamps: it holds a frame, or an empty place, for every tick.
  video_ = add_stream(*container_, video, is_avi(*container_) ? ffmpeg::rational(first.rate.inverse()) : tick_);
  video_->avg_frame_rate = ffmpeg::rational(first.rate);
  video_->sample_aspect_ratio = video.sample_aspect_ratio;
  video_->disposition = AV_DISPOSITION_DEFAULT;
  // Apple's players take no other.
  if (video.codec_id == AV_CODEC_ID_HEVC && !is_matroska(*container_)) {
    video_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  }
}

Muxer::Track Muxer::add_audio(const AudioTrack& source) {
  const char* codec = avcodec_get_name(source.codec->codec_id);
  Track track;
  const bool avi = is_avi(*container_);
  if (!avi && takes_as_it_is(container_->oformat->name, source)) {
    track.stream = add_stream(*container_, *source.codec, source.tick);
  } else {
    try {
      track.converter = std::make_unique<AudioConverter>(
          source, avi ? AudioConverter::To::gapless_pcm : AudioConverter::To::aac, name_);
    } catch (const Error& error) {
      context_.note(fmt::format("a track of {} audio is not carried over to {}: {}", codec, name_, error.what()));
      return {};
    }
    if (!avi) context_.note(fmt::format("{} cannot hold {} audio, so it is converted to AAC", name_, codec));
    track.stream = add_stream(*container_, *source.codec, track.converter->codec().time_base);
    check(avcodec_parameters_from_context(track.stream->codecpar, &track.converter->codec()));
  }
  track.stream->disposition = source.disposition;
  if (!source.language.empty()) check(av_dict_set(&track.stream->metadata, "language", source.language.c_str(), 0));
  return track;
}

void Muxer::choose_layout() {
  if (context_.is_live()) {
    container_->flush_packets = 1;
    container_->max_interleave_delta = live_piece_ms * 1000;
  }
  if (is_avi(*container_)) return;  // It plays as far as it goes, without its index.
  // An ordinary MP4 is unreadable until it is finished, by going back to its start, which a pipe cannot do.
  if (!is_matroska(*container_) && (context_.is_live() || container_->pb->seekable == 0)) {
    check(av_opt_set(container_->priv_data, "movflags", "frag_keyframe+delay_moov+default_base_moof", 0));
  } else if (!is_matroska(*container_)) {
    most_bytes_ = 0;
    for (const AVStream* stream : std::span(container_->streams, container_->nb_streams)) {
      *most_bytes_ += most_track_bytes + stream->codecpar->extradata_size;
    }
  }
  if (!context_.is_live()) return;
  check(is_matroska(*container_) ? av_opt_set_int(container_->priv_data, "cluster_time_limit", live_piece_ms, 0)
                                 : av_opt_set_int(container_->priv_data, "frag_duration", live_piece_ms * 1000, 0));
}

bool Muxer::write(const AVPacket& video, std::int64_t index) {
  shorten_pause_before(video);
  const ffmpeg::Owned<AVPacket> packet = on_own_clock(video, tick_);
  if (is_avi(*container_) && !place_in_avi(*packet, index)) return false;
  store(*packet, is_avi(*container_) ? video_->time_base : tick_, *video_);
  return true;
}

/// A camera that was lost, or not triggered, can pause for longer than the container can count.
void Muxer::shorten_pause_before(const AVPacket& video) {
  const std::int64_t last = latest_time_.value_or(video.pts);
  latest_time_ = std::max(last, video.pts);
  // Where frames are reordered, FFmpeg's reader takes less.
  const int ticks = is_avi(*container_) ? 50'000 : video_->codecpar->video_delay > 0 ? 1 << 27 : 1 << 30;
  const std::int64_t longest = av_rescale_q(ticks, video_->time_base, tick_);
  if (video.pts - last <= longest || is_matroska(*container_)) return;
  origin_ += skipped_.length;
  // Its middle, since frames that are reordered may yet come from either end.
  skipped_ = {last + longest / 2, video.pts - last - longest};
  context_.note(fmt::format("{} cannot hold a pause of more than {:.0f} minutes, so longer ones are cut to that", name_,
                            static_cast<double>(longest) * av_q2d(tick_) / 60));
}

bool Muxer::place_in_avi(AVPacket& video, std::int64_t index) {
  const std::int64_t due = av_rescale_q(video.pts, tick_, video_->time_base);
  if (last_place_ >= due + most_late_frames) {
    if (context_.is_live()) return false;
    throw Error(fmt::format(
        "{} has a fixed rate of {:.4g} frames a second, and frame {} comes too soon for it; write .mkv, or give --fps",
        name_, av_q2d(video_->avg_frame_rate), index));
  }
  video.pts = video.dts = last_place_ = std::max(due, last_place_ + 1);
  video.duration = 1;
  return true;
}

ffmpeg::Owned<AVPacket> Muxer::on_own_clock(const AVPacket& packet, AVRational tick) const {
  ffmpeg::Owned<AVPacket> moved = own(av_packet_clone(&packet));
  const auto in_ticks = [&](std::int64_t time) { return av_rescale_q(time, tick_, tick); };
  for (std::int64_t* time : {&moved->pts, &moved->dts}) {
    *time -=
        in_ticks(origin_) + std::clamp<std::int64_t>(*time - in_ticks(skipped_.from), 0, in_ticks(skipped_.length));
  }
  return moved;
}

void Muxer::write(const Sound& sound) {
  for (const Sound::Packet& packet : sound.packets) {
    Track& track = tracks_[packet.track];
    if (track.stream == nullptr) continue;
    const AudioTrack& source = sound.tracks[packet.track];
    const ffmpeg::Owned<AVPacket> data = on_own_clock(*packet.data, source.tick);
    if (track.converter ? track.converter->convert(*data, store_converted(track)) : copy(*data, source, track))
      continue;
    context_.note(fmt::format("the input's audio is damaged, and {} is silent there", name_));
  }
}

/// Leaves out a packet that would fail the whole file, and gives false.
bool Muxer::copy(const AVPacket& packet, const AudioTrack& source, Track& track) {
  const std::int64_t time = av_rescale_q(packet.dts, source.tick, track.stream->time_base);
  const bool is_late = is_matroska(*container_) ? time < track.time : time <= track.time;
  if (is_late || has_bad_adts_header(*source.codec, packet)) return false;
  if (!is_matroska(*container_)) fill_gap_before(packet, time, track);
  track.time = time;
  store(packet, source.tick, *track.stream);
  return true;
}

/// MP4 and QuickTime count uncompressed samples and ignore their times, so after a gap they would all be early.
void Muxer::fill_gap_before(const AVPacket& packet, std::int64_t time, Track& track) {
  const AVCodecParameters& codec = *track.stream->codecpar;
  const std::optional<std::uint8_t> silence = silence_in(codec.codec_id);
  const int sample_bytes = av_get_bits_per_sample(codec.codec_id) / 8 * codec.ch_layout.nb_channels;
  if (!silence || sample_bytes <= 0) return;
  const int piece = std::max(codec.sample_rate / 100, 1);  // A tick is a sample, and nobody hears less than this.
  std::int64_t end = track.counted.value_or(time);
  for (; std::max(end, track.time + 1) + piece <= time; end += piece) {
    const ffmpeg::Owned<AVPacket> filler = own(av_packet_alloc());
    check(av_new_packet(filler.get(), piece * sample_bytes));
    std::fill_n(filler->data, filler->size, *silence);
    filler->pts = filler->dts = std::max(end, track.time + 1);
    filler->duration = piece;
    track.time = filler->dts;
    store(*filler, track.stream->time_base, *track.stream);
  }
  track.counted = end + packet.size / sample_bytes;
}

void Muxer::finish() {
  for (const Track& track : tracks_) {
    if (track.converter) track.converter->drain(store_converted(track));
  }
  write_trailer();
}

void Muxer::write_trailer() {
  check(av_write_trailer(container_.get()));
  if (most_bytes_) file_.truncate(avio_tell(container_->pb));
}

void Muxer::make_room_for(const AVPacket& packet) {
  if (!most_bytes_ || (*most_bytes_ += packet.size + most_packet_bytes) <= reserved_bytes_) return;
  try {
    // In growing steps, or the file would lie on the disk in many small pieces.
    file_.reserve(reserved_bytes_ = *most_bytes_ + *most_bytes_ / 64);
  } catch (const Error&) {
    write_trailer();
    throw;
  }
}

Encoder::Receiver Muxer::store_converted(const Track& track) {
  return [this, &track](const AVPacket& packet) { store(packet, track.converter->codec().time_base, *track.stream); };
}

void Muxer::store(const AVPacket& packet, AVRational tick, const AVStream& stream) {
  const ffmpeg::Log::Listening listening(log_);
  make_room_for(packet);
  check(av_packet_ref(packet_.get(), &packet));
  packet_->stream_index = stream.index;
  av_packet_rescale_ts(packet_.get(), tick, stream.time_base);
  check(av_interleaved_write_frame(container_.get(), packet_.get()));
}

void Muxer::check(int status) const {
  channel_.rethrow();
  if (status < 0) throw Error(fmt::format("cannot write {}: {}", name_, log_.cause(status)));
}

}  // namespace framelane::io
