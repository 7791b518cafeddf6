#include <fmt/format.h>

#include "io/encoder.hpp"
#include "io/sink.hpp"

namespace framelane::io {
namespace {

/// Fast enough to keep up with a camera on a desktop's cores, which above 1080p takes the fastest preset.
std::string x264_options(Size size, int threads, const AVOutputFormat& container) {
  const bool large = std::int64_t{size.width} * size.height > std::int64_t{1920} * 1088;
  std::string options = fmt::format("preset={}:crf=20:threads={}", large ? "ultrafast" : "veryfast", threads);
  if ((container.flags & AVFMT_GLOBALHEADER) != 0) options += ":flags=+global_header";
  // Players take a bare stream's rate from its header, where x264 would otherwise put that of the ticks.
  if ((container.flags & AVFMT_NOTIMESTAMPS) != 0) options += ":x264opts=force-cfr";
  return options;
}

/// H.264 in a container. Frames keep their distance in time, and the first is at zero.
class VideoSink final : public Sink {
 public:
  VideoSink(const char* container, OutputPath& path, Context& context)
      : container_name_(container), path_(path), context_(context), steady_(path, context) {}

  void write(const Picture& picture) override {
    if (!encoder_) begin(picture);
    encoder_->encode(steady_(picture.frame), picture.tags.time - first_.time, store_);
  }

  void finish() override {
    if (!encoder_) return;
    encoder_->drain(store_);
    check(av_write_trailer(container_.get()));
    path_.end();
  }

 private:
  void begin(const Picture& picture) {
    first_ = picture.tags;
    if (first_.has_audio) context_.note(fmt::format("the input's audio is not carried over to {}", path_.name()));

    AVFormatContext* container = nullptr;
    check(avformat_alloc_output_context2(&container, nullptr, container_name_, nullptr));
    container_.reset(container);
    container_->opaque = &log_;
    const FrameType& type = picture.frame.type();
    const Encoder::Settings settings{"libx264", ffmpeg::pixel_format_of(type.format),
                                     x264_options(type.size, context_.threads(), *container_->oformat)};
    encoder_ = std::make_unique<Encoder>(settings, picture, path_.name());

    stream_ = avformat_new_stream(container_.get(), nullptr);
    if (stream_ == nullptr) throw std::bad_alloc();
    check(avcodec_parameters_from_context(stream_->codecpar, &encoder_->codec()));
    stream_->time_base = ffmpeg::rational(first_.tick);
    stream_->avg_frame_rate = ffmpeg::rational(first_.rate);
    stream_->sample_aspect_ratio = ffmpeg::rational(first_.aspect);

    channel_ = std::make_unique<ffmpeg::Channel>(path_.begin(first_.index), ffmpeg::Channel::Direction::write);
    container_->pb = channel_->get();
    // An ordinary MP4 is finished by going back to its start, which a pipe cannot do.
    if (container_->pb->seekable == 0 && av_match_name(container_name_, "mp4,mov") != 0) {
      check(av_opt_set(container_->priv_data, "movflags", "frag_keyframe+delay_moov+default_base_moof", 0));
    }
    check(avformat_write_header(container_.get(), nullptr));
  }

  void store(AVPacket& packet) {
    packet.duration = first_.duration();  // Containers use it only for the last frame.
    av_packet_rescale_ts(&packet, ffmpeg::rational(first_.tick), stream_->time_base);
    check(av_write_frame(container_.get(), &packet));
  }

  void check(int status) const {
    if (channel_) channel_->rethrow();
    if (status < 0) throw Error(fmt::format("cannot write {}: {}", path_.name(), log_.cause(status)));
  }

  const char* container_name_;
  OutputPath& path_;
  Context& context_;
  SteadyType steady_;
  Tags first_;
  ffmpeg::Log log_;
  std::unique_ptr<ffmpeg::Channel> channel_;
  ffmpeg::Owned<AVFormatContext> container_;
  AVStream* stream_ = nullptr;
  std::unique_ptr<Encoder> encoder_;
  Encoder::Receiver store_ = [this](AVPacket& packet) { store(packet); };
};

}  // namespace

std::unique_ptr<Sink> make_h264_sink(const char* container, OutputPath& path, Context& context) {
  return std::make_unique<VideoSink>(container, path, context);
}

}  // namespace framelane::io
