#include <algorithm>
#include <deque>

#include "io/sinks/recording.hpp"
#include "io/sound.hpp"

namespace framelane::io {
namespace {

/// Holds each frame until the sound has reached it, and then gives it just the sound that starts before it.
class InStep final : public Recording {
 public:
  explicit InStep(std::unique_ptr<Recording> recording) : recording_(std::move(recording)) {}

  void write(const Take& take) override {
    if (!take.tags.sound && !waiting_) return recording_->write(take);
    if (!waiting_) zero_ = start_of_output(take.tags);
    tick_ = ffmpeg::rational(take.tags.tick);
    hear(take.tags.sound.get());
    held_.push_back(take);
    const auto is_due = [&](const Tags& frame) {
      return take.tags.seconds(take.tags.time - frame.time) > longest_sound_lag ||
             std::ranges::all_of(heard_, [&](std::int64_t time) { return time >= frame.time - zero_; });
    };
    while (!held_.empty() && is_due(held_.front().tags)) pass_on();
  }

  void finish(const Sound* rest) override {
    if (!waiting_) return recording_->finish(rest);
    hear(rest);
    while (!held_.empty()) pass_on();
    recording_->finish(waiting_.get());
  }

 private:
  /// On the output's clock, in the frames' ticks.
  [[nodiscard]] std::int64_t time_of(const Sound::Packet& packet, std::int64_t later = 0) const {
    return av_rescale_q_rnd(packet.data->pts + later, waiting_->tracks[packet.track].tick, tick_, AV_ROUND_DOWN);
  }

  void hear(const Sound* sound) {
    if (sound == nullptr) return;
    if (!waiting_) waiting_ = std::make_unique<Sound>(Sound{sound->tracks, sound->lead, {}});
    heard_.resize(sound->tracks.size(), INT64_MIN);
    for (const Sound::Packet& packet : sound->packets) {
      waiting_->packets.push_back(packet);
      heard_[packet.track] = time_of(packet, packet.data->duration);
    }
  }

  void pass_on() {
    Take& take = held_.front();
    std::vector<Sound::Packet>& packets = waiting_->packets;
    const auto later = std::stable_partition(packets.begin(), packets.end(), [&](const Sound::Packet& packet) {
      return time_of(packet) < take.tags.time - zero_;
    });
    take.tags.sound = std::make_shared<Sound>(Sound{waiting_->tracks, waiting_->lead, {packets.begin(), later}});
    packets.erase(packets.begin(), later);
    recording_->write(take);
    held_.pop_front();
  }

  std::unique_ptr<Recording> recording_;
  std::deque<Take> held_;
  /// Null if there is no sound.
  std::unique_ptr<Sound> waiting_;
  /// How far each track has come.
  std::vector<std::int64_t> heard_;
  std::int64_t zero_ = 0;
  AVRational tick_{};
};

}  // namespace

std::unique_ptr<Recording> keep_in_step(std::unique_ptr<Recording> recording) {
  return std::make_unique<InStep>(std::move(recording));
}

}  // namespace framelane::io
