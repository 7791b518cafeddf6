#include "io/sinks/video_encoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/cuda_device.hpp"

extern "C" {
#include <libavcodec/bsf.h>
#include <libavutil/hwcontext.h>
}

namespace framelane::io {
namespace {

using ffmpeg::own;
using Settings = VideoEncoder::Settings;

constexpr double live_key_frame_seconds = 2;

bool is_h264(const Settings& settings) { return settings.compression.codec == ValueKind::h264; }

const char* codec_name(const Settings& settings) {
  if (settings.gpu) return is_h264(settings) ? "h264_nvenc" : "hevc_nvenc";
  return is_h264(settings) ? "libx264" : "libx265";
}

void add_nvenc_options(const Settings& settings, Encoder::Options& options) {
  constexpr std::array<const char*, ops::presets.size()> presets{"p1", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p7"};
  const std::optional<std::size_t> preset = settings.compression.preset;
  options["preset"] = preset ? presets.at(*preset) : settings.live ? "p1" : "p4";
  options["rc"] = settings.live && settings.compression.bitrate ? "cbr" : "vbr";
  if (!settings.live) return;
  // The delay is FFmpeg's own, and no tuning shortens it.
  options.insert({{"delay", "0"}, {"zerolatency", "1"}, {"bf", "0"}, {"rc-lookahead", "0"}, {"tune", "ull"}});
}

void add_software_options(const Settings& settings, Size size, Encoder::Options& options) {
  // Fast enough to keep up with a camera on a desktop's cores, which above 1080p takes the fastest preset.
  const bool large = std::int64_t{size.width} * size.height > std::int64_t{1920} * 1088;
  const std::optional<std::size_t> preset = settings.compression.preset;
  options["preset"] = preset ? ops::presets.at(*preset) : large ? "ultrafast" : "veryfast";
  if (settings.live) options["tune"] = "zerolatency";
  if (is_h264(settings)) {
    options["threads"] = std::to_string(settings.threads);
    // Players take a bare stream's rate from its header, where x264 would otherwise put that of the ticks.
    if (settings.bare) options["x264opts"] = "force-cfr";
  } else {  // x265 logs to standard error itself, and FFmpeg's count is of the frames in flight.
    options.emplace("threads", "0");
    options["x265-params"] =
        settings.threads > 0 ? fmt::format("log-level=none:pools={}", settings.threads) : "log-level=none";
  }
}

Encoder::Options rate_options(const Settings& settings) {
  Encoder::Options options;
  if (const std::optional<int> bitrate = settings.compression.bitrate) {
    options["b"] = std::to_string(*bitrate);
    if (settings.live) options["maxrate"] = options["bufsize"] = std::to_string(*bitrate);
  } else {
    const int quality = settings.compression.quality.value_or(is_h264(settings) ? 20 : 22);
    options[settings.gpu ? "cq" : "crf"] = std::to_string(quality);
  }
  return options;
}

Encoder::Options options_for(const Settings& settings, Size size, Ratio rate) {
  Encoder::Options options = rate_options(settings);
  options.insert({{"flags", "+global_header"}, {"forced-idr", "1"}});
  if (settings.live) options["g"] = std::to_string(std::max(1L, std::lround(live_key_frame_seconds * rate.value())));
  if (settings.gpu) {
    add_nvenc_options(settings, options);
  } else {
    add_software_options(settings, size, options);
  }
  return options;
}

/// NVENC knows a surface by its address and pitch alone, so they all come from one pool that outlives it.
ffmpeg::Owned<AVBufferRef> make_surfaces(int gpu, const FrameType& type, const std::string& output) {
  ffmpeg::Log log;
  const ffmpeg::Log::Listening listening(log);
  ffmpeg::Owned<AVBufferRef> surfaces;
  try {
    surfaces = own(av_hwframe_ctx_alloc(cuda_device(gpu, nullptr).get()));
  } catch (const Error& error) {
    throw EncoderError(output, error.what());
  }
  auto& pool = *reinterpret_cast<AVHWFramesContext*>(surfaces->data);
  pool.format = AV_PIX_FMT_CUDA;
  pool.sw_format = ffmpeg::pixel_format_of(type.format);
  pool.width = type.size.width;
  pool.height = type.size.height;
  if (const int status = av_hwframe_ctx_init(surfaces.get()); status < 0) throw EncoderError(output, log.cause(status));
  return surfaces;
}

/// Players guess differently at what is not tagged. Untagged input and RGB are taken to be BT.709, whose primaries
/// are sRGB's.
void fill_in_colour(AVCodecContext& codec) {
  if (codec.color_primaries == AVCOL_PRI_UNSPECIFIED) {
    codec.color_primaries = codec.colorspace == AVCOL_SPC_BT2020_NCL ? AVCOL_PRI_BT2020 : AVCOL_PRI_BT709;
  }
  if (codec.color_trc == AVCOL_TRC_UNSPECIFIED) codec.color_trc = AVCOL_TRC_BT709;
}

}  // namespace

std::vector<Format> Settings::formats() const {
  using enum Format;
  // 4:2:0 is all that every player shows, and in H.264 only with 8 bits. x264 keeps it as NV12.
  if (is_h264(*this)) return gpu ? std::vector{nv12} : std::vector{nv12, yuv420p};
  return gpu ? std::vector{nv12, p010le} : std::vector{yuv420p, yuv420p10le};
}

std::string_view Settings::encoder_name() const { return gpu ? "NVENC" : is_h264(*this) ? "x264" : "x265"; }

std::string Settings::summary() const {
  return fmt::format("{} by {}", is_h264(*this) ? "H.264" : "HEVC", encoder_name());
}

void Settings::check_change(const ops::Compression& wanted) const {
  const bool is_x264 = !gpu && is_h264(*this);
  const bool has_bitrate = compression.bitrate.has_value();
  // x264 changes a bitrate only under a ceiling.
  const bool can_change_rate = has_bitrate ? gpu || (is_x264 && live) : is_x264;
  const bool changes_rate = wanted.bitrate != compression.bitrate || wanted.quality != compression.quality;
  if (wanted.encoder == compression.encoder && wanted.preset == compression.preset &&
      wanted.bitrate.has_value() == has_bitrate && (can_change_rate || !changes_rate)) {
    return;
  }
  throw UsageError(fmt::format("{} can change {} in the middle of this stream", encoder_name(),
                               !can_change_rate ? "nothing"
                               : has_bitrate    ? "only the bitrate"
                                                : "only the quality"));
}

VideoEncoder::VideoEncoder(const Settings& settings, const FrameType& type, const Tags& tags, const std::string& output)
    : settings_(settings),
      type_(type),
      surfaces_(settings.gpu ? make_surfaces(*settings.gpu, type, output) : nullptr),
      encoder_(
          codec_name(settings),
          [&](AVCodecContext& codec) {
            ffmpeg::describe(type, tags, codec);
            fill_in_colour(codec);
            codec.pix_fmt = surfaces_ ? AV_PIX_FMT_CUDA : ffmpeg::pixel_format_of(type.format);
            if (surfaces_) codec.hw_frames_ctx = own(av_buffer_ref(surfaces_.get())).release();
          },
          options_for(settings, type.size, tags.rate), output),
      parameters_(own(avcodec_parameters_alloc())) {
  encoder_.check(avcodec_parameters_from_context(parameters_.get(), &encoder_.codec()));
  parameters_->format = ffmpeg::pixel_format_of(type.format);
  if (surfaces_ && type.colour.siting != Siting::left) tag_siting();
}

/// FFmpeg does not tell NVENC where chroma sits, so that is written into the parameter sets afterwards.
void VideoEncoder::tag_siting() {
  const char* name = parameters_->codec_id == AV_CODEC_ID_H264 ? "h264_metadata" : "hevc_metadata";
  const AVBitStreamFilter* kind = av_bsf_get_by_name(name);
  encoder_.check(kind != nullptr ? 0 : AVERROR_BSF_NOT_FOUND);
  AVBSFContext* made = nullptr;
  encoder_.check(av_bsf_alloc(kind, &made));
  const std::shared_ptr<AVBSFContext> filter(made, [](AVBSFContext* used) { av_bsf_free(&used); });
  encoder_.check(avcodec_parameters_copy(filter->par_in, parameters_.get()));
  encoder_.check(av_opt_set_int(filter->priv_data, "chroma_sample_loc_type", parameters_->chroma_location - 1, 0));
  encoder_.check(av_bsf_init(filter.get()));
  encoder_.check(avcodec_parameters_copy(parameters_.get(), filter->par_out));
}

Frame VideoEncoder::take_surface() const {
  const std::shared_ptr<AVFrame> surface = own(av_frame_alloc());
  encoder_.check(av_hwframe_get_buffer(surfaces_.get(), surface.get(), 0));
  View view{.type = type_, .memory = Memory::device};
  for (int p = 0; p < plane_count(type_.format); ++p) view.planes[p] = {surface->data[p], surface->linesize[p]};
  return {view, surface};
}

void VideoEncoder::change(const ops::Compression& compression) {
  const std::scoped_lock lock(mutex_);
  settings_.check_change(compression);
  settings_.compression = compression;
  changes_ = rate_options(settings_);
}

void VideoEncoder::encode(const Frame& frame, Encoder::Moment moment, const Encoder::Receiver& receive) {
  ++frames_;
  {
    const std::scoped_lock lock(mutex_);
    encoder_.set(std::exchange(changes_, {}));
  }
  if (!surfaces_ || frame.view().memory == Memory::device) return encoder_.encode(frame, moment, receive);
  const Frame surface = take_surface();
  copy(frame, surface);
  encoder_.encode(surface, moment, receive);
}

void VideoEncoder::drain(const Encoder::Receiver& receive) {
  encoder_.drain([&](AVPacket& packet) {
    // x265 works out decoding times from the third frame, and leaves them undefined without one. Two are never
    // reordered.
    if (frames_ < 3 && !surfaces_) packet.dts = packet.pts;
    receive(packet);
  });
}

}  // namespace framelane::io
