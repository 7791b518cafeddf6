#include <algorithm>
#include <deque>

#include "io/sinks/recording.hpp"
#include "io/sinks/segments.hpp"
#include "io/sinks/video_encoder.hpp"

namespace framelane::io {
namespace {

/// A clip can begin and end only at a key frame.
constexpr Seconds between_clip_starts{0.5};

/// Frames keep their distance in time. The first is at zero, unless the sound starts before it.
class VideoSink final : public Sink {
 public:
  VideoSink(VideoEncoder& encoder, std::span<Outlet* const> outlets, Context& context)
      : encoder_(encoder),
        meter_(outlets.front()->encoding),
        context_(context),
        steady_(names_of(outlets), context),
        segments_(context.segment()),
        clip_starts_(std::ranges::any_of(outlets, [](const Outlet* outlet) { return outlet->trigger.has_value(); })
                         ? std::optional(between_clip_starts)
                         : std::nullopt),
        recordings_(outlets, context) {}

  void write(const Picture& picture) override {
    Tags& tags = held_.emplace_back(picture.tags);
    Turn turn(meter_, tags);
    if (!zero_) zero_ = start_of_output(tags);
    const Frame frame = steady_(picture.frame);
    if (encoder_.has_surfaces_for(frame.type()) && frame.view().memory != Memory::device) {
      context_.note("frames are copied to NVENC from host memory");
    }
    const bool begins_segment = segments_.begins_file(tags);
    const bool may_begin_clip = clip_starts_.begins_file(tags);
    encoder_.encode(frame, {tags.time - *zero_, begins_segment || may_begin_clip}, collect_);
    tags.trail = turn.end();
    store_packets();
    if (recordings_.has_failed()) finish(nullptr);
  }

  void finish(const Sound* rest) override {
    const Clock::time_point began = Clock::now();
    if (zero_) encoder_.drain(collect_);
    meter_.add(Span::since(began));
    store_packets();
    recordings_.finish(rest);
  }

 private:
  /// Packets take the tags in their order of arrival. Nothing is reordered across a cut, so there the two agree.
  void store_packets() {
    for (std::size_t i = 0; i < packets_.size(); ++i) held_.at(i).trail = meter_.release(held_.at(i));
    for (; !packets_.empty(); packets_.pop_front(), held_.pop_front()) {
      packets_.front()->duration = held_.front().duration();  // Containers use it only for the last frame.
      Take take{std::move(packets_.front()), encoder_.parameters(), std::move(held_.front())};
      take.is_cut = take.is_key();
      recordings_.write(take);
    }
  }

  VideoEncoder& encoder_;
  Meter& meter_;
  Context& context_;
  SteadyType steady_;
  Segments segments_;
  Segments clip_starts_;
  Recordings recordings_;
  std::optional<std::int64_t> zero_;
  /// Of the frames that are in the encoder.
  std::deque<Tags> held_;
  /// They are stored between the encoder's calls, so that its time is its own.
  std::deque<ffmpeg::Owned<AVPacket>> packets_;
  Encoder::Receiver collect_ = [this](AVPacket& packet) { packets_.push_back(ffmpeg::own(av_packet_clone(&packet))); };
};

}  // namespace

std::unique_ptr<Sink> make_video_sink(VideoEncoder& encoder, std::span<Outlet* const> outlets, Context& context) {
  return std::make_unique<VideoSink>(encoder, outlets, context);
}

}  // namespace framelane::io
