#include <algorithm>
#include <optional>

#include "io/muxer.hpp"
#include "io/parallel_encoder.hpp"
#include "io/sink.hpp"

namespace framelane::io {
namespace {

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

  void write(const Picture& picture) override { encoder_.add(picture); }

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
    time_ = std::max(av_rescale_q(tags.time - zero_, ffmpeg::rational(tags.tick), ffmpeg::rational(first_.tick)),
                     time_ + 1);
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
