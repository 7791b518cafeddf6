#include "io/sources/video/demuxer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/audio_listener.hpp"

namespace framelane::io {
namespace {

using ffmpeg::own;

std::span<AVStream*> streams_of(const AVFormatContext& container) { return {container.streams, container.nb_streams}; }

bool is_video(const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO; }

bool is_audio(const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; }

/// The ffmpeg command's order: the largest stream, with a bonus for being the default, and cover art last.
std::int64_t merit(const AVStream* stream) {
  if (!is_video(stream)) return -1;
  if ((stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) return 0;
  return 1 + std::int64_t{stream->codecpar->width} * stream->codecpar->height +
         ((stream->event_flags & AVSTREAM_EVENT_FLAG_NEW_PACKETS) != 0 ? 100'000'000 : 0) +
         ((stream->disposition & AV_DISPOSITION_DEFAULT) != 0 ? 5'000'000 : 0);
}

/// An AVI is one or more RIFF chunks, which each state their length unless the file was written to a pipe.
bool avi_ends_early(AVIOContext& file, std::int64_t size) {
  std::int64_t end = 0;
  while (end + 8 <= size && avio_seek(&file, end, SEEK_SET) >= 0 && avio_rl32(&file) == MKTAG('R', 'I', 'F', 'F')) {
    const std::uint32_t length = avio_rl32(&file);
    if (length == UINT32_MAX) return false;
    end += 8 + std::int64_t{length};
  }
  return end > size;
}

/// An FLV ends with the length of its last tag, which that tag states too.
bool flv_ends_early(AVIOContext& file, std::int64_t size) {
  constexpr int tag_header_bytes = 11;
  if (avio_seek(&file, size - 4, SEEK_SET) < 0) return true;
  const std::int64_t length = avio_rb32(&file);
  return length + 4 > size || avio_seek(&file, size - 4 - length + 1, SEEK_SET) < 0 ||
         avio_rb24(&file) + tag_header_bytes != length;
}

Ratio ratio_or(AVRational value, Ratio unknown) {
  return value.num > 0 && value.den > 0 ? Ratio{value.num, value.den} : unknown;
}

}  // namespace

Demuxer::Demuxer(const std::string& path, const Context& context)
    : context_(context), container_(own(avformat_alloc_context())), listener_(context.audio_listener()) {
  const ffmpeg::Log::Listening listening(log_);
  container_->opaque = &log_;
  is_rtsp(path) ? connect(Address::of(path)) : open_file(path);
  if (!is_still_) probe_streams();
  choose_streams();
}

void Demuxer::connect(const Address& address) {
  name_ = address.name();
  if (address.host.empty()) throw UsageError(fmt::format("{} needs a host", name_));
  container_->interrupt_callback = {[](void* self) { return static_cast<Demuxer*>(self)->context_.stopped() ? 1 : 0; },
                                    this};
  container_->fps_probe_size = 0;  // Measuring the rate takes a second.
  check(av_opt_set(container_.get(), "protocol_whitelist", "tcp,tls,rtp,udp", 0));
  AVDictionary* options = nullptr;
  const std::unique_ptr<AVDictionary*, decltype(&av_dict_free)> owner(&options, av_dict_free);
  check(av_dict_set(&options, "rtsp_flags", "prefer_tcp", 0));
  check(av_dict_set_int(&options, "timeout", ffmpeg::network_patience_us, 0));
  open_container(address.url.c_str(), av_find_input_format("rtsp"), &options);
}

void Demuxer::open_file(const std::string& path) {
  File& file = file_.emplace(File::open(path, context_, interruption_.get_token()));
  const ffmpeg::Channel& channel = channel_.emplace(file, ffmpeg::Channel::Direction::read);
  name_ = file.name();
  if (file.size() == 0) throw Error(fmt::format("{} is empty", name_));
  // The content alone says what the file is: FFmpeg is never given a name.
  const AVInputFormat* format = nullptr;
  const int probed = av_probe_input_buffer2(channel.get(), &format, "", nullptr, 0, 0);
  rethrow();
  // FFmpeg knows these only by a line break after their first word, where any blank is legal.
  if (probed < 0 && av_match_ext(name_.c_str(), "pbm,pgm,pnm,ppm") != 0) format = av_find_input_format("ppm_pipe");
  if (format == nullptr) {
    throw Error(
        fmt::format("{} is not a video or picture that FFmpeg can read; raw frames need --format and --size", name_));
  }
  if (av_match_name(format->name, "hls,dash,concat,imf,sdp") != 0) {
    throw Error(fmt::format("{} is a playlist ({}), and the files or addresses that an input names are never opened",
                            name_, format->name));
  }

  container_->pb = channel.get();
  // No protocol has this name, so no demuxer can open anything further.
  check(av_opt_set(container_.get(), "protocol_whitelist", "none", 0));
  // A still is one packet. Split by a parser, the previews and gain maps that follow a photograph would be frames.
  const bool named_as_still = file.size() && ffmpeg::container_named(extension_of(name_)) == "image2";
  if (named_as_still && std::string_view(format->name) == "mjpeg") format = av_find_input_format("jpeg_pipe");
  is_still_ = named_as_still && std::string_view(format->name).ends_with("_pipe");
  if (is_still_) container_->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  open_container("", format);
}

void Demuxer::open_container(const char* url, const AVInputFormat* format, AVDictionary** options) {
  AVFormatContext* container = container_.release();  // Opening frees it on failure.
  const int status = avformat_open_input(&container, url, format, options);
  container_.reset(container);
  check(status);
  for (const AVStream* stream : streams_of(*container_))
    check_limits(stream->codecpar->width, stream->codecpar->height);
}

void Demuxer::probe_streams() {
  std::vector<AVDictionary*> options(container_->nb_streams);
  int status = 0;
  for (AVDictionary*& each : options)
    status = std::min(status, av_dict_set_int(&each, "max_pixels", max_decoded_pixels, 0));
  if (status >= 0) status = avformat_find_stream_info(container_.get(), options.data());
  for (AVDictionary*& each : options) av_dict_free(&each);
  check(status);
}

void Demuxer::choose_streams() {
  const std::span<AVStream*> streams = streams_of(*container_);
  if (std::ranges::none_of(streams, is_video)) throw Error(fmt::format("{} holds no video", name_));
  stream_ = *std::ranges::max_element(streams, {}, merit);
  check_limits(stream_->codecpar->width, stream_->codecpar->height);
  parameters_ = own(avcodec_parameters_alloc());
  check(avcodec_parameters_copy(parameters_.get(), stream_->codecpar));
  rate_ = ratio_or(av_guess_frame_rate(container_.get(), stream_, nullptr), {30, 1});
  // A stream that does not state its rate has that of its clock.
  if (is_network() && rate_.value() > 1000) rate_ = {30, 1};
  has_audio_ = std::ranges::any_of(streams, is_audio);
  for (AVStream* stream : streams) {
    const bool heard = listener_ != nullptr && is_audio(stream);
    if (heard) heard_.push_back(stream);
    stream->discard = heard || stream == stream_ ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  }
  if (listener_ != nullptr) listener_->begin(heard_);
}

SourceInfo Demuxer::info() const {
  SourceInfo info{
      .name = name_, .kind = avcodec_get_name(stream_->codecpar->codec_id), .is_stream = !file_ || !file_->size()};
  info.decodes = true;
  info.size = {parameters_->width, parameters_->height};
  if (is_still_) {
    info.frames = 1;
  } else if (stream_->nb_frames > 0) {
    info.frames = stream_->nb_frames;
  } else if (container_->duration > 0 && !is_network()) {
    info.frames = std::llround(static_cast<double>(container_->duration) / AV_TIME_BASE * rate().value());
  }
  return info;
}

Ratio Demuxer::aspect(AVFrame& frame) const {
  return ratio_or(av_guess_sample_aspect_ratio(container_.get(), stream_, &frame), {1, 1});
}

ffmpeg::Owned<AVPacket> Demuxer::next() {
  const ffmpeg::Log::Listening listening(log_);
  while (true) {
    ffmpeg::Owned<AVPacket> packet = own(av_packet_alloc());
    const Clock::time_point began = Clock::now();
    const int status = av_read_frame(container_.get(), packet.get());
    context_.add_reading_time(Clock::now() - began);
    rethrow();
    if (status == AVERROR(EAGAIN)) continue;
    if (status < 0) {
      note_ending(status);
      return nullptr;
    }
    if (packet->size == 0) continue;
    if (packet->stream_index == stream_->index) {
      if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0) log_.add("a frame's data is incomplete");
      end_of_packets_ = packet->pos + packet->size;
      return packet;
    }
    const auto track = std::ranges::find(heard_, packet->stream_index, &AVStream::index);
    if (track != heard_.end()) listener_->hear(track - heard_.begin(), std::move(packet));
  }
}

void Demuxer::note_ending(int status) {
  if (is_network()) return check(status == AVERROR_EOF ? 0 : status);
  check_refused_size(log_);
  if (status != AVERROR_EOF) log_.add(log_.cause(status));
  // These demuxers take a file that stops short for a whole one.
  const std::string_view format = container_->iformat->name;
  if (format == "yuv4mpegpipe" && avio_tell(container_->pb) > end_of_packets_) log_.add("it ends inside a frame");
  const auto ends_early = format == "avi" ? avi_ends_early : format == "flv" ? flv_ends_early : nullptr;
  const auto size = file_.value().size();
  if (ends_early != nullptr && size && ends_early(*container_->pb, static_cast<std::int64_t>(*size))) {
    log_.add("it ends sooner than it says");
  }
}

void Demuxer::check_limits(std::int64_t width, std::int64_t height) const {
  if (width > 0 && height > 0) check_declared_size(name_, width, height);
}

/// FFmpeg refuses the largest sizes before we see them, and gives them only in its log.
void Demuxer::check_refused_size(const ffmpeg::Log& log) const {
  constexpr std::string_view prefix = "Picture size ";
  const std::string message = log.first();
  if (!message.starts_with(prefix)) return;
  std::int64_t width = 0;
  std::int64_t height = 0;
  const char* end = message.data() + message.size();
  const char* cross = std::from_chars(message.data() + prefix.size(), end, width).ptr;
  if (cross != end) std::from_chars(cross + 1, end, height);
  check_limits(width, height);
}

/// Throws what could not pass through FFmpeg.
void Demuxer::rethrow() const {
  if (channel_) channel_->rethrow();
  if (is_network() && context_.stopped()) throw Stopped();
}

void Demuxer::check(int status) const {
  rethrow();
  check(status, log_);
}

void Demuxer::check(int status, const ffmpeg::Log& log) const {
  if (status >= 0) return;
  check_refused_size(log);
  // FFmpeg's own words may quote an address.
  throw Error(fmt::format("cannot read {}: {}", name_, is_network() ? ffmpeg::meaning_of(status) : log.cause(status)));
}

}  // namespace framelane::io
