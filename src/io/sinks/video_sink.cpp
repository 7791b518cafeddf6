#include <exception>
#include <utility>

#include "io/sinks/muxer.hpp"
#include "io/sinks/sink.hpp"
#include "io/sinks/video_encoder.hpp"

namespace framelane::io {
namespace {

/// Packets back to back. Each key frame brings the parameter sets, so that a reader can start there.
class BareStream final : public StreamFile {
 public:
  BareStream(OutputPath& path, const AVCodecParameters& video, const Tags& first)
      : path_(path), file_(path.begin(first.index)), parameter_sets_(video.extradata, video.extradata_size) {}

  using StreamFile::write;
  void write(const AVPacket& video) override {
    if ((video.flags & AV_PKT_FLAG_KEY) != 0) file_.write(parameter_sets_);
    file_.write(std::span<const std::uint8_t>(video.data, video.size));
  }

  void finish() override { path_.end(); }

 private:
  OutputPath& path_;
  File& file_;
  std::span<const std::uint8_t> parameter_sets_;
};

/// Frames keep their distance in time. The first is at zero, unless the sound starts before it.
class VideoSink final : public Sink {
 public:
  VideoSink(VideoEncoder& encoder, std::span<const Outlet> outlets, Context& context)
      : encoder_(encoder), outlets_(outlets), context_(context), steady_(names_of(outlets), context) {}

  void write(const Picture& picture) override {
    const Tags& tags = picture.tags;
    if (!zero_) begin(tags);
    if (tags.sound) write_sound(*tags.sound);
    const Frame frame = steady_(picture.frame);
    if (encoder_.has_surfaces_for(frame.type()) && frame.view().memory != Memory::device) {
      context_.note("frames are copied to NVENC from host memory");
    }
    encoder_.encode(frame, tags.time - zero_.value_or(0), store_);
    if (failure_) finish();
  }

  void write_sound(const Sound& sound) override {
    for_each_file([&](StreamFile& file) { file.write(sound); });
  }

  void finish() override {
    if (!zero_) return;
    encoder_.drain(store_);
    for_each_file([](StreamFile& file) { file.finish(); });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void begin(const Tags& first) {
    zero_ = first.time - (first.sound ? first.sound->lead : 0);
    duration_ = first.duration();
    for (const Outlet& outlet : outlets_) {
      if (const char* container = outlet.kind->container) {
        files_.push_back(std::make_unique<Muxer>(container, *outlet.path, encoder_.parameters(), first, context_));
      } else {
        files_.push_back(std::make_unique<BareStream>(*outlet.path, encoder_.parameters(), first));
      }
    }
  }

  /// A file that fails is let go, and its failure waits until the others have been made whole.
  template <class Work>
  void for_each_file(Work work) {
    for (std::unique_ptr<StreamFile>& file : files_) {
      try {
        if (file) work(*file);
      } catch (const Error&) {
        if (!failure_) failure_ = std::current_exception();
        file.reset();
      }
    }
  }

  VideoEncoder& encoder_;
  std::span<const Outlet> outlets_;
  Context& context_;
  SteadyType steady_;
  std::optional<std::int64_t> zero_;
  std::int64_t duration_ = 0;
  std::vector<std::unique_ptr<StreamFile>> files_;
  std::exception_ptr failure_;
  Encoder::Receiver store_ = [this](AVPacket& packet) {
    packet.duration = duration_;  // Containers use it only for the last frame.
    for_each_file([&](StreamFile& file) { file.write(packet); });
  };
};

}  // namespace

std::unique_ptr<Sink> make_video_sink(VideoEncoder& encoder, std::span<const Outlet> outlets, Context& context) {
  return std::make_unique<VideoSink>(encoder, outlets, context);
}

}  // namespace framelane::io
