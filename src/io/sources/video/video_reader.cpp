#include "io/sources/video/video_reader.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "io/audio_listener.hpp"
#include "io/orientation.hpp"

namespace framelane::io {
namespace {

/// Sixty frames of 1080p. With less, a decoder could not get through a usual group of pictures before its turn.
constexpr std::size_t waiting_bytes_per_engine = std::size_t{192} << 20;
/// To enter H.264 at an open entry FFmpeg builds a new NVDEC decoder, and the driver builds only about ten a second.
constexpr std::int64_t shortest_open_h264_run = 144;

/// The frames of H.264 and HEVC wait for each other, so one software decoder keeps only about this many cores busy.
constexpr int cores_per_decoder = 8;
constexpr int most_software_decoders = 4;
/// Each thread holds a frame too, so half of what an engine gets is enough.
constexpr std::size_t waiting_bytes_per_decoder = waiting_bytes_per_engine / 2;

/// Nothing if one decoder will do.
std::optional<Split> software_split(AVCodecID codec, const Context& context) {
  const int decoders = std::min(context.cores() / cores_per_decoder, most_software_decoders);
  if (decoders < 2 || context.is_live() || (codec != AV_CODEC_ID_H264 && codec != AV_CODEC_ID_HEVC))
    return std::nullopt;
  return Split{.decoders = decoders,
               .threads = cores_per_decoder * 3 / 2,
               .waiting_bytes = (decoders - 1) * waiting_bytes_per_decoder};
}

}  // namespace

std::int64_t Timeline::place(std::int64_t stamp, std::int64_t duration) {
  // Also keeps a damaged file's stamps clear of overflow.
  const bool known = stamp != AV_NOPTS_VALUE && std::abs(stamp) < std::int64_t{1} << 60;
  if (!last_) return *(last_ = known ? stamp : 0);
  if (!known) return *last_ += duration;
  if (stamp + shift_ < *last_ - duration) shift_ = *last_ + duration - stamp;
  return *(last_ = std::max(stamp + shift_, *last_ + 1));
}

VideoReader::VideoReader(const Input& input, Context& context)
    : fps_(input.fps),
      context_(context),
      demuxer_(input.path, context),
      feed_(demuxer_),
      is_interlaced_(demuxer_.parameters().field_order > AV_FIELD_PROGRESSIVE) {
  if (context.is_live() && PacketTap::suits(demuxer_.parameters()) && !is_interlaced_ && !is_turned(AVFrame{})) {
    feed_.tap([&tap = tap_.emplace(demuxer_)](const Portion& portion) { tap.add(portion); });
  }
}

bool VideoReader::decode_on(int gpu) {
  if (!demuxer_.is_compressed_video()) return false;
  const cuda::Gpu& device = cuda::Gpu::get(gpu);
  try {
    if (is_interlaced_) throw Error("it is interlaced, and is deinterlaced on the CPU");
    if (is_turned(AVFrame{})) throw Error("it is rotated or mirrored, and is turned upright on the CPU");
    const int engines = nvdec_.emplace(device, demuxer_.parameters()).engines();
    if (context_.is_live()) {
      decoding_ = decode_serially(feed_, demuxer_, context_, &*nvdec_);
      return true;
    }
    split({.decoders = engines,
           .nvdec = &*nvdec_,
           .waiting_bytes = engines * waiting_bytes_per_engine,
           .shortest_open_run = demuxer_.parameters().codec_id == AV_CODEC_ID_H264 ? shortest_open_h264_run : 0});
  } catch (const Error& reason) {
    note_software_decoding(context_, reason.what());
  }
  return nvdec_.has_value();
}

void VideoReader::split(const Split& split) { decoding_ = decode_split(feed_, demuxer_, context_, split); }

void VideoReader::skip_to(std::int64_t index, std::int64_t time) {
  if (!last_ || is_interlaced_ || demuxer_.is_network()) return;
  wanted_index_ = index;
  wanted_time_ = time;
  const std::int64_t by_time = last_->index + (std::max(time, last_->time) - last_->time) / last_->duration();
  feed_.aim_at(std::max(index, by_time));
}

std::optional<VideoReader::Tagged> VideoReader::next() {
  std::optional<Decoded> decoded = decode();
  for (; decoded && !is_whole(*decoded->frame); decoded = decode()) {
    if (tap_) std::ignore = tap_->take(*decoded->frame);
    ++incomplete_;
    ++index_;
  }
  if (!decoded) return std::nullopt;
  AVFrame& frame = *decoded->frame;
  (decoded->on_gpu ? used_nvdec_ : used_software_) = true;
  is_interlaced_ |= ffmpeg::is_interlaced(frame);
  if (decoded->on_gpu && (is_interlaced_ || is_turned(frame))) download(*decoded);

  Tags tags = timed(index_++, frame.best_effort_timestamp, timeline_);
  tags.aspect = demuxer_.aspect(frame);
  tags.primaries = frame.color_primaries;
  tags.transfer = frame.color_trc;
  tags.has_audio = demuxer_.has_audio();
  last_ = tags;
  std::shared_ptr<const Coded> coded = tap_ ? tap_->take(frame) : nullptr;
  return Tagged{std::move(*decoded), tags, std::move(coded)};
}

/// A camera's damaged frame spoils all up to the next key frame. A file's frames are delivered, and its damage
/// reported.
bool VideoReader::is_whole(const AVFrame& frame) {
  needs_key_ = demuxer_.is_network() && (ffmpeg::has_errors(frame) || (needs_key_ && !ffmpeg::is_key(frame)));
  return !needs_key_;
}

std::optional<Decoded> VideoReader::decode() {
  if (!decoding_) {
    const std::optional<Split> several = software_split(demuxer_.parameters().codec_id, context_);
    decoding_ =
        several ? decode_split(feed_, demuxer_, context_, *several) : decode_serially(feed_, demuxer_, context_);
  }
  while (!has_ended_) {
    if (std::optional<Decoded> decoded = decoding_->next()) return decoded;
    has_ended_ = !feed_.is_paused();
    if (!has_ended_ && !is_interlaced_) skip_groups();
  }
  return std::nullopt;
}

/// Every frame before the pause has been counted and timed, so those after it can be without being decoded.
void VideoReader::skip_groups() {
  while (const std::optional<std::vector<std::int64_t>> stamps = feed_.next_group()) {
    if (context_.stopped()) throw Stopped();
    Timeline timeline = timeline_;
    std::vector<Tags> group;
    for (const std::int64_t stamp : *stamps) {
      const Tags& tags = group.emplace_back(timed(index_ + std::ssize(group), stamp, timeline));
      if (tags.index >= wanted_index_ && tags.time >= wanted_time_) return;
    }
    feed_.skip_group();
    if (AudioListener* listener = context_.audio_listener()) {
      for (const Tags& tags : group) listener->follow(tags);
    }
    timeline_ = timeline;
    index_ += std::ssize(group);
  }
}

Tags VideoReader::timed(std::int64_t index, std::int64_t stamp, Timeline& timeline) const {
  if (fps_) return even_tags(index, fps_);
  Tags tags{.index = index, .tick = demuxer_.tick(), .rate = demuxer_.rate()};
  tags.time = timeline.place(stamp, tags.duration());
  tags.shift = timeline.shift();
  return tags;
}

bool VideoReader::is_turned(const AVFrame& frame) const {
  return Orientation::of(ffmpeg::display_matrix(demuxer_.stream(), frame)) != Orientation{};
}

/// For a stream whose start did not say that it would need the host.
void VideoReader::download(Decoded& decoded) {
  context_.note("the video turns out to be interlaced or rotated, so its frames go back to the CPU after NVDEC");
  const Frame on_gpu = *std::exchange(decoded.on_gpu, std::nullopt);
  AVFrame& frame = *decoded.frame;
  if (av_frame_get_buffer(&frame, 0) < 0) throw std::bad_alloc();
  if (!downloader_) downloader_.emplace("", PipelineOptions{.planar_input = true});
  View on_host{downloader_->output_types(on_gpu.type()).front()};
  for (int p = 0; p < 3; ++p) on_host.planes[p] = {frame.data[p], frame.linesize[p]};
  downloader_->run(on_gpu, on_host);
}

std::string VideoReader::damage() const {
  const std::string damage = decoding_ ? decoding_->damage() : "";
  return damage.empty() && has_ended_ ? demuxer_.damage() : damage;
}

std::string VideoReader::decoder() const {
  if (!demuxer_.is_compressed_video()) return {};
  if (!used_nvdec_) return "software";
  const int decoders = decoding_->decoders();
  return fmt::format("NVDEC{}{}", decoders > 1 ? fmt::format(" x{}", decoders) : "",
                     used_software_ ? " and software" : "");
}

}  // namespace framelane::io
