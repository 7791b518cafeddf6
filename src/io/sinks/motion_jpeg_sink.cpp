#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "codec/jpeg.hpp"
#include "io/sinks/parallel_encoder.hpp"
#include "io/sinks/recording.hpp"

namespace framelane::io {
namespace {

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

/// JPEG files as the frames of a stream, which keep their distance in time.
class MotionJpegSink final : public Sink {
 public:
  MotionJpegSink(std::span<Outlet* const> outlets, Context& context)
      : name_(names_of(outlets)),
        keeps_size_(std::ranges::any_of(outlets, [](const Outlet* each) { return each->kind->container != nullptr; })),
        context_(context),
        recordings_(outlets, context),
        encoder_(StillCodec::jpeg, name_, outlets.front()->encoding, context,
                 [this](const Picture& picture, auto file) { store(picture, file); }) {}

  void write(const Picture& picture) override {
    if (!type_) type_ = picture.frame.type();
    if (!keeps_size_ || picture.frame.type().size == type_->size) return encoder_.add(picture);
    context_.note(fmt::format("the frames change midway, and {} keeps the first one's {}", name_, name(*type_)));
    encoder_.add(resized(picture, *type_));
  }

  void finish(const Sound* rest) override {
    encoder_.drain();
    recordings_.finish(rest);
  }

 private:
  void store(const Picture& picture, std::span<const std::uint8_t> file) {
    if (!parameters_) {
      parameters_ = parameters_of(picture);
      zero_ = start_of_output(picture.tags);
    }
    ffmpeg::Owned<AVPacket> packet = ffmpeg::prefixed(file, *ffmpeg::own(av_packet_alloc()));
    packet->pts = packet->dts = picture.tags.time - zero_;
    packet->duration = picture.tags.duration();
    packet->flags = AV_PKT_FLAG_KEY;
    recordings_.write({std::move(packet), parameters_, picture.tags, true});
    if (recordings_.has_failed()) recordings_.finish(nullptr);
  }

  std::string name_;
  bool keeps_size_;
  Context& context_;
  std::optional<FrameType> type_;
  std::shared_ptr<const AVCodecParameters> parameters_;
  std::int64_t zero_ = 0;
  Recordings recordings_;
  ParallelEncoder encoder_;
};

}  // namespace

std::unique_ptr<Sink> make_motion_jpeg_sink(std::span<Outlet* const> outlets, Context& context) {
  return std::make_unique<MotionJpegSink>(outlets, context);
}

}  // namespace framelane::io
