#include <algorithm>

#include "io/coded.hpp"
#include "io/sinks/recording.hpp"
#include "io/sound.hpp"

namespace framelane::io {
namespace {

/// Records the packets that the pictures came from.
class CopySink final : public Sink {
 public:
  CopySink(std::span<Outlet* const> outlets, Context& context) : outlets_(outlets), recordings_(outlets, context) {}

  void write(const Picture& picture) override {
    if (!picture.coded)
      throw Error("the camera's stream can no longer be copied; the h264 step would encode it afresh");
    if (!zero_) zero_ = start_of_output(picture.tags);
    sound_ = joined(std::move(sound_), picture.tags.sound);
    if (std::exchange(reconnections_, picture.tags.reconnections) != reconnections_) needs_key_ = true;
    for (const Coded::Packet& packet : picture.coded->packets) {
      Take take{timed(*packet.data, picture.tags), picture.coded->parameters, picture.tags, packet.is_cut};
      take.tags.time = *zero_ + take.packet->pts;
      needs_key_ &= !take.is_key();
      if (needs_key_) {
        for (Outlet* outlet : outlets_) outlet->tally.drop(take.tags);
        continue;
      }
      take.tags.sound = sound_;
      if (sound_) sound_ = std::make_shared<Sound>(Sound{sound_->tracks, sound_->lead, {}});
      recordings_.write(take);
    }
    if (recordings_.has_failed()) finish(nullptr);
  }

  void finish(const Sound* rest) override { recordings_.finish(rest); }

 private:
  /// Containers refuse times that do not rise, which a camera's need not.
  ffmpeg::Owned<AVPacket> timed(const AVPacket& packet, const Tags& picture) {
    ffmpeg::Owned<AVPacket> copy = ffmpeg::own(av_packet_clone(&packet));
    const std::int64_t time = picture.time - zero_.value_or(0);
    copy->dts = last_dts_ = std::max(time + packet.dts, last_dts_ + 1);
    copy->pts = std::max(time + packet.pts, copy->dts);
    copy->duration = picture.duration();
    return copy;
  }

  std::span<Outlet* const> outlets_;
  Recordings recordings_;
  std::optional<std::int64_t> zero_;
  std::int64_t last_dts_ = INT64_MIN;
  int reconnections_ = 0;
  bool needs_key_ = true;
  /// Waits for a packet to go with.
  std::shared_ptr<const Sound> sound_;
};

}  // namespace

std::unique_ptr<Sink> make_copy_sink(std::span<Outlet* const> outlets, Context& context) {
  return std::make_unique<CopySink>(outlets, context);
}

}  // namespace framelane::io
