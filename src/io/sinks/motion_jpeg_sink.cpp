#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "codec/jpeg.hpp"
#include "io/sinks/muxer.hpp"
#include "io/sinks/parallel_encoder.hpp"
#include "io/sinks/sink.hpp"

namespace framelane::io {
namespace {

/// Jitter may crowd a few frames into one of AVI's places. More would put them visibly out of step.
constexpr int most_late_frames = 2;

/// The rare frame of another size has been encoded already, so it is decoded again.
Picture resized(const Picture& picture, const FrameType& type) {
  const Frame decoded({Format::rgb24, picture.frame.type().size});
  codec::decompress_jpeg(picture.jpeg->bytes(), decoded);
  const std::string text =
      fmt::format("resize {}x{} | convert {}", type.size.width, type.size.height, name(type.format));
  const auto jpeg = std::make_shared<Jpeg>();
  Pipeline(text, {.device = Device::cpu(), .outputs = {{.kinds = {ValueKind::jpeg, ValueKind::picture}}}})
      .run(decoded, *jpeg);
  return {Frame(View{type}, nullptr), picture.tags, jpeg};
}

ffmpeg::Owned<AVCodecParameters> parameters_of(const Picture& picture) {
  const auto codec = ffmpeg::own(avcodec_alloc_context3(nullptr));
  ffmpeg::describe(picture.frame.type(), picture.tags, *codec);
  codec->codec_type = AVMEDIA_TYPE_VIDEO;
  codec->codec_id = AV_CODEC_ID_MJPEG;
  codec->pix_fmt = ffmpeg::pixel_format_of(picture.frame.type().format);
  auto parameters = ffmpeg::own(avcodec_parameters_alloc());
  if (avcodec_parameters_from_context(parameters.get(), codec.get()) < 0) throw std::bad_alloc();
  return parameters;
}

/// JPEG files as the frames of a container, which keep their distance in time.
class MotionJpegSink final : public Sink {
 public:
  MotionJpegSink(const Outlet& outlet, Context& context)
      : outlet_(outlet),
        context_(context),
        encoder_(StillCodec::jpeg, outlet.path->name(), context,
                 [this](const Picture& picture, auto file) { store(picture, file); }) {}

  void write(const Picture& picture) override {
    if (!type_) type_ = picture.frame.type();
    if (picture.frame.type().size == type_->size) return encoder_.add(picture);
    context_.note(
        fmt::format("the frames change midway, and {} keeps the first one's {}", outlet_.path->name(), name(*type_)));
    encoder_.add(resized(picture, *type_));
  }

  void write_sound(const Sound& sound) override {
    encoder_.drain();
    if (muxer_) muxer_->write(sound);
  }

  void finish() override {
    encoder_.drain();
    if (muxer_) muxer_->finish();
  }

 private:
  Muxer& muxer_for(const Picture& picture) {
    if (muxer_) return *muxer_;
    first_ = picture.tags;
    zero_ = first_.time - (first_.sound ? first_.sound->lead : 0);
    // AVI has no timestamps: it holds a frame, or an empty place, for every tick.
    if (std::string_view(outlet_.kind->container) == "avi") first_.tick = first_.rate.inverse();
    return muxer_.emplace(outlet_.kind->container, *outlet_.path, *parameters_of(picture), first_, context_);
  }

  void store(const Picture& picture, std::span<const std::uint8_t> file) {
    Muxer& muxer = muxer_for(picture);
    const Tags& tags = picture.tags;
    if (tags.sound) muxer.write(*tags.sound);
    const std::int64_t time =
        av_rescale_q(tags.time - zero_, ffmpeg::rational(tags.tick), ffmpeg::rational(first_.tick));
    time_ = std::max(time, time_ + 1);
    if (time_ > time + most_late_frames) {
      throw Error(
          fmt::format("{} has a fixed rate of {:.4g} frames a second, and frame {} comes too soon for it; write "
                      ".mkv, or give --fps",
                      outlet_.path->name(), first_.rate.value(), tags.index));
    }
    // The muxer copies a packet that has no owner, and only reads it.
    packet_->data = const_cast<std::uint8_t*>(file.data());
    packet_->size = static_cast<int>(file.size());
    packet_->pts = packet_->dts = time_;
    packet_->duration = first_.duration();
    packet_->flags = AV_PKT_FLAG_KEY;
    muxer.write(*packet_);
  }

  const Outlet& outlet_;
  Context& context_;
  std::optional<FrameType> type_;
  Tags first_;
  std::int64_t zero_ = 0;
  std::int64_t time_ = -1;
  ffmpeg::Owned<AVPacket> packet_ = ffmpeg::own(av_packet_alloc());
  std::optional<Muxer> muxer_;
  ParallelEncoder encoder_;
};

/// JPEG files back to back, or nowhere.
class BareJpegSink final : public Sink {
 public:
  BareJpegSink(OutputPath* path, const Context& context)
      : path_(path),
        encoder_(StillCodec::jpeg, path != nullptr ? path->name() : "null", context,
                 [this](const Picture& picture, auto file) { store(picture, file); }) {}

  void write(const Picture& picture) override { encoder_.add(picture); }

  void finish() override {
    encoder_.drain();
    if (file_ != nullptr) path_->end();
  }

 private:
  void store(const Picture& picture, std::span<const std::uint8_t> bytes) {
    if (path_ == nullptr) return;
    if (file_ == nullptr) file_ = &path_->begin(picture.tags.index);
    file_->write(bytes);
  }

  OutputPath* path_;
  File* file_ = nullptr;
  ParallelEncoder encoder_;
};

}  // namespace

std::unique_ptr<Sink> make_motion_jpeg_sink(const Outlet* outlet, Context& context) {
  if (outlet != nullptr && outlet->kind->container != nullptr)
    return std::make_unique<MotionJpegSink>(*outlet, context);
  return std::make_unique<BareJpegSink>(outlet != nullptr ? outlet->path.get() : nullptr, context);
}

}  // namespace framelane::io
