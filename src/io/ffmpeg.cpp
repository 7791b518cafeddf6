#include "io/ffmpeg.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "image/layout.hpp"
#include "image/names.hpp"

namespace framelane::io::ffmpeg {
namespace {

#if LIBAVFORMAT_VERSION_MAJOR >= 61
using WrittenByte = const std::uint8_t;
#else
using WrittenByte = std::uint8_t;
#endif

constexpr int channel_buffer_bytes = 1 << 16;

/// The `opaque` of a context may belong to the program around us, so it is looked up before it is used.
struct Logs {
  std::mutex mutex;
  std::set<void*> living;
};

Logs& logs() {
  static Logs all;
  return all;
}

thread_local Log* listening_log = nullptr;

/// FFmpeg calls these errors, but they concern metadata or the way a stream was cut, and no pixel is the worse.
bool is_harmless(std::string_view message) {
  static constexpr std::array signs{"APP", "SEI", "EXIF", "TIFF header", "mmco", "co located", "UDTA", "timecode"};
  return std::ranges::any_of(signs, [&](const char* sign) { return message.find(sign) != std::string_view::npos; });
}

void* opaque_of(void* context) {
  if (context == nullptr) return nullptr;
  const AVClass* kind = *static_cast<const AVClass**>(context);
  if (kind == avcodec_get_class()) return static_cast<AVCodecContext*>(context)->opaque;
  if (kind == avformat_get_class()) return static_cast<AVFormatContext*>(context)->opaque;
  return nullptr;
}

void hear(void* context, int level, const char* format, va_list arguments) {
  // Concealment is logged as mere information, and with several threads the frame's own flag for it can be lost.
  if (level > AV_LOG_ERROR && !std::string_view(format).starts_with("concealing")) return;
  std::array<char, 256> text{};
  if (std::vsnprintf(text.data(), text.size(), format, arguments) < 0) return;
  std::string_view message = text.data();
  message = message.substr(0, message.find_last_not_of(" .!\n") + 1);
  if (is_harmless(message)) return;

  const std::scoped_lock lock(logs().mutex);
  void* opaque = opaque_of(context);
  Log* log = logs().living.contains(opaque) ? static_cast<Log*>(opaque) : listening_log;
  if (log != nullptr) log->add(message);
}

/// The `yuvj` formats are the plain ones in full range.
AVPixelFormat without_range(AVPixelFormat format) {
  switch (format) {
    case AV_PIX_FMT_YUVJ420P:
      return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P:
      return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ444P:
      return AV_PIX_FMT_YUV444P;
    default:
      return format;
  }
}

Matrix matrix_of(AVColorSpace space) {
  switch (space) {
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
    case AVCOL_SPC_FCC:
      return Matrix::bt601;
    case AVCOL_SPC_BT709:
    case AVCOL_SPC_SMPTE240M:
      return Matrix::bt709;
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL:
      return Matrix::bt2020;
    default:
      return Matrix::unspecified;
  }
}

}  // namespace

void Free::operator()(AVFormatContext* container) const {
  if (container->iformat != nullptr) {
    avformat_close_input(&container);
  } else {
    avformat_free_context(container);
  }
}

void Free::operator()(AVIOContext* io) const {
  av_free(io->buffer);
  avio_context_free(&io);
}

Log::Listening::Listening(Log& log) : outer_(std::exchange(listening_log, &log)) {}
Log::Listening::~Listening() { listening_log = outer_; }

Log::Log() {
  static std::once_flag installed;
  std::call_once(installed, av_log_set_callback, hear);
  const std::scoped_lock lock(logs().mutex);
  logs().living.insert(this);
}

Log::~Log() {
  const std::scoped_lock lock(logs().mutex);
  logs().living.erase(this);
}

void Log::add(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (first_.empty()) first_ = printable(message);  // It can quote the file.
}

std::string Log::first() const {
  const std::scoped_lock lock(mutex_);
  return first_;
}

void Log::reset(std::string first) {
  const std::scoped_lock lock(mutex_);
  first_ = std::move(first);
}

std::string Log::cause(int status) const {
  const std::string message = first();
  return message.empty() ? meaning_of(status) : message;
}

template <class Call>
auto Channel::guarded(void* self, Call call) {
  auto& channel = *static_cast<Channel*>(self);
  using Result = decltype(call(channel.file_));
  try {
    return channel.failure_ ? Result{AVERROR_EXIT} : call(channel.file_);
  } catch (...) {
    channel.failure_ = std::current_exception();
    return Result{AVERROR_EXIT};
  }
}

Channel::Channel(File& file, Direction direction) : file_(file) {
  const auto read = [](void* self, std::uint8_t* data, int size) {
    return guarded(self, [&](File& from) {
      const auto bytes = static_cast<int>(from.read_some(Bytes(data, size)));
      return bytes > 0 ? bytes : AVERROR_EOF;
    });
  };
  const auto write = [](void* self, WrittenByte* data, int size) {
    return guarded(self, [&](File& to) {
      to.write(std::span<const std::uint8_t>(data, size));
      return size;
    });
  };
  const auto seek = [](void* self, std::int64_t offset, int whence) {
    return guarded(self, [&](File& in) {
      return (whence & AVSEEK_SIZE) != 0 ? in.size().value_or(-1) : in.seek(offset, whence & ~AVSEEK_FORCE);
    });
  };

  const bool writes = direction == Direction::write;
  const bool seeks = file.size().has_value();
  auto* buffer = static_cast<std::uint8_t*>(av_malloc(channel_buffer_bytes));
  if (buffer == nullptr) throw std::bad_alloc();
  AVIOContext* io = avio_alloc_context(buffer, channel_buffer_bytes, writes ? 1 : 0, this, writes ? nullptr : +read,
                                       writes ? +write : nullptr, seeks ? +seek : nullptr);
  if (io == nullptr) av_free(buffer);
  io_ = own(io);
}

void Channel::rethrow() const {
  if (failure_) std::rethrow_exception(failure_);
}

Owned<AVPacket> prefixed(std::span<const std::uint8_t> prefix, const AVPacket& packet) {
  Owned<AVPacket> whole = own(av_packet_alloc());
  if (av_new_packet(whole.get(), static_cast<int>(prefix.size()) + packet.size) < 0 ||
      av_packet_copy_props(whole.get(), &packet) < 0) {
    throw std::bad_alloc();
  }
  std::copy_n(packet.data, packet.size, std::ranges::copy(prefix, whole->data).out);
  return whole;
}

AVStream* add_stream(AVFormatContext& container, const AVCodecParameters& codec, AVRational tick) {
  AVStream* stream = avformat_new_stream(&container, nullptr);
  if (stream == nullptr || avcodec_parameters_copy(stream->codecpar, &codec) < 0) throw std::bad_alloc();
  stream->codecpar->codec_tag = 0;  // Each container has its own.
  stream->time_base = tick;
  return stream;
}

std::string meaning_of(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

std::string_view container_named(const std::string& extension) {
  const AVOutputFormat* muxer = av_guess_format(nullptr, extension.c_str(), nullptr);
  return muxer != nullptr ? muxer->name : "";
}

AVPixelFormat pixel_format_of(Format format) { return av_get_pix_fmt(std::string(name(format)).c_str()); }

std::optional<Format> format_of(AVPixelFormat format) {
  static const std::map<AVPixelFormat, Format> shared = [] {
    std::map<AVPixelFormat, Format> all;
    for (const Format ours : formats()) all.emplace(pixel_format_of(ours), ours);
    all.erase(AV_PIX_FMT_NONE);
    return all;
  }();
  const auto found = shared.find(without_range(format));
  return found != shared.end() ? std::optional(found->second) : std::nullopt;
}

Colour colour_of(const AVFrame& frame) {
  Colour colour{.matrix = matrix_of(frame.colorspace)};
  const std::string_view format = av_get_pix_fmt_name(static_cast<AVPixelFormat>(frame.format));
  if (frame.color_range == AVCOL_RANGE_MPEG) colour.range = Range::limited;
  if (frame.color_range == AVCOL_RANGE_JPEG || format.starts_with("yuvj")) colour.range = Range::full;
  if (frame.chroma_location == AVCHROMA_LOC_CENTER) colour.siting = Siting::centre;
  if (frame.chroma_location == AVCHROMA_LOC_TOPLEFT) colour.siting = Siting::top_left;
  if (frame.color_trc == AVCOL_TRC_SMPTE2084) colour.transfer = Transfer::pq;
  if (frame.color_trc == AVCOL_TRC_ARIB_STD_B67) colour.transfer = Transfer::hlg;
  return colour;
}

void describe(const FrameType& type, const Tags& tags, AVCodecContext& encoder) {
  encoder.width = type.size.width;
  encoder.height = type.size.height;
  encoder.time_base = rational(tags.tick);
  encoder.framerate = rational(tags.rate);
  encoder.sample_aspect_ratio = rational(tags.aspect);
  encoder.color_primaries = static_cast<AVColorPrimaries>(tags.primaries);
  encoder.color_trc = static_cast<AVColorTransferCharacteristic>(tags.transfer);
  if (type.colour.transfer != Transfer::sdr) {
    encoder.color_primaries = AVCOL_PRI_BT2020;
    encoder.color_trc = type.colour.transfer == Transfer::pq ? AVCOL_TRC_SMPTE2084 : AVCOL_TRC_ARIB_STD_B67;
  } else if (tags.transfer == AVCOL_TRC_SMPTE2084 || tags.transfer == AVCOL_TRC_ARIB_STD_B67) {  // Tone-mapped.
    encoder.color_primaries = AVCOL_PRI_BT709;
    encoder.color_trc = AVCOL_TRC_BT709;
  }
  if (layout_of(type.format).model != Model::yuv) return;

  const Colour colour = resolved(type.colour, type.size);
  encoder.colorspace = colour.matrix == Matrix::bt601   ? AVCOL_SPC_SMPTE170M
                       : colour.matrix == Matrix::bt709 ? AVCOL_SPC_BT709
                                                        : AVCOL_SPC_BT2020_NCL;
  encoder.color_range = colour.range == Range::full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  encoder.chroma_sample_location = colour.siting == Siting::left     ? AVCHROMA_LOC_LEFT
                                   : colour.siting == Siting::centre ? AVCHROMA_LOC_CENTER
                                                                     : AVCHROMA_LOC_TOPLEFT;
}

const std::int32_t* display_matrix(const AVStream& stream, const AVFrame& frame) {
  constexpr std::size_t matrix_bytes = 9 * sizeof(std::int32_t);
  const AVFrameSideData* on_frame = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (on_frame != nullptr && on_frame->size >= matrix_bytes) {
    return reinterpret_cast<const std::int32_t*>(on_frame->data);
  }
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* on_stream = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* data = on_stream != nullptr ? on_stream->data : nullptr;
  const std::size_t size = on_stream != nullptr ? on_stream->size : 0;
#else
  std::size_t size = 0;
  const std::uint8_t* data = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
#endif
  return size >= matrix_bytes ? reinterpret_cast<const std::int32_t*>(data) : nullptr;
}

bool is_interlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

bool is_key(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_KEY
  return (frame.flags & AV_FRAME_FLAG_KEY) != 0;
#else
  return frame.key_frame != 0;
#endif
}

bool has_errors(const AVFrame& frame) {
  return frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0;
}

}  // namespace framelane::io::ffmpeg
