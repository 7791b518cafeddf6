#include "io/soundtrack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace framelane::io {
namespace {

/// Sound that starts longer before the first picture is taken to be on another clock, and is cut.
constexpr double longest_lead_seconds = 60;
/// Hours of compressed sound. Only a file that stores it far from its pictures comes near this.
constexpr std::size_t most_waiting_bytes = std::size_t{256} << 20;

/// Also keeps a damaged file's stamps clear of overflow.
bool is_known(std::int64_t stamp) { return stamp != AV_NOPTS_VALUE && std::abs(stamp) < std::int64_t{1} << 60; }

/// A packet takes a few hundred bytes however little it holds.
std::size_t bytes_of(const AVPacket& packet) { return packet.size + std::size_t{256}; }

/// A file may give its last packet a shorter duration, but a decoder plays all of it once another follows.
std::int64_t length_of(const AVPacket& packet, const AudioTrack& track) {
  if (track.codec->sample_rate <= 0) return packet.duration;
  const int samples = av_get_audio_frame_duration2(track.codec.get(), packet.size);
  return std::max(packet.duration, av_rescale_q(samples, {1, track.codec->sample_rate}, track.tick));
}

AudioTrack track_of(const AVStream& stream) {
  const AVDictionaryEntry* language = av_dict_get(stream.metadata, "language", nullptr, 0);
  AudioTrack track{ffmpeg::own(avcodec_parameters_alloc()), stream.time_base,
                   language != nullptr ? language->value : "", stream.disposition};
  if (avcodec_parameters_copy(track.codec.get(), stream.codecpar) < 0) throw std::bad_alloc();
  return track;
}

}  // namespace

void Soundtrack::begin(std::span<const AVStream* const> audio) {
  const std::scoped_lock lock(mutex_);
  for (Progress& progress : progress_) progress.new_lap = picture_.has_value();
  if (picture_ || !tracks_.empty()) return;
  for (const AVStream* stream : audio) {
    tracks_.push_back(track_of(*stream));
    progress_.emplace_back().start = is_known(stream->start_time) ? std::optional(stream->start_time) : std::nullopt;
  }
}

void Soundtrack::hear(std::size_t track, ffmpeg::Owned<AVPacket> packet) {
  const std::scoped_lock lock(mutex_);
  if (track >= tracks_.size()) return;  // The file was replaced between two laps.
  Progress& progress = progress_[track];
  if (!is_known(packet->pts)) packet->pts = is_known(packet->dts) ? packet->dts : progress.heard.value_or(0);
  if (!is_known(packet->duration) || packet->duration < 1) packet->duration = 1;
  const bool jumps_back =
      progress.heard &&
      packet->pts + 3 * packet->duration<*progress.heard&& static_cast<double>(*progress.heard - packet->pts) *
                                         av_q2d(tracks_[track].tick)> 0.1;
  progress.heard = packet->pts + packet->duration;
  bytes_ += bytes_of(*packet);
  progress.waiting.push_back({std::move(packet), std::exchange(progress.new_lap, false) || jumps_back});
  if (bytes_ > most_waiting_bytes) {
    throw Error(fmt::format("the input's audio is past the limit of {} MB between two pictures", bytes_ >> 20));
  }
}

void Soundtrack::follow(const Tags& in_lap) {
  Tags picture = in_lap;
  picture.time += lap_time_;
  picture.shift += lap_time_;
  const std::scoped_lock lock(mutex_);
  if (picture_ && picture_->shift != picture.shift) {
    for (std::size_t track = 0; track < tracks_.size(); ++track) {
      release(track, picture.time);
      cross_seam(track);
    }
  }
  picture_ = picture;
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    const Progress& progress = progress_[track];
    // The pictures have gone on without a seam, so this one was the sound's alone.
    if (progress.last && progress.end < in_ticks_of(track, picture.time - patience()) &&
        std::ranges::any_of(progress.waiting, &Waiting::after_seam)) {
      cross_seam(track);
    }
    release(track, picture.time);
  }
  if (!zero_ && picture.index > 0) keep_only(picture.time, std::nullopt);
}

std::shared_ptr<const Sound> Soundtrack::take(const Tags& picture) {
  const std::scoped_lock lock(mutex_);
  if (!zero_) {
    zero_ = start_of_output(picture);
    first_ = picture.time;
  }
  end_ = picture.time + picture.duration();
  return hand_over(std::nullopt);
}

bool Soundtrack::lags() const {
  const std::scoped_lock lock(mutex_);
  if (!picture_ || picture_->time > end_ + patience()) return false;
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    if (progress_[track].end < in_ticks_of(track, end_)) return true;
  }
  return false;
}

std::shared_ptr<const Sound> Soundtrack::take_rest(bool whole) {
  const std::scoped_lock lock(mutex_);
  const std::optional<std::int64_t> until = whole ? std::nullopt : std::optional(end_);
  for (std::size_t track = 0; track < tracks_.size(); ++track) release(track, until);
  return hand_over(until);
}

std::int64_t Soundtrack::in_ticks_of(std::size_t track, std::int64_t time) const {
  constexpr std::int64_t far = std::int64_t{1} << 60;  // FFmpeg answers an overflow with the lowest number.
  return std::clamp(av_rescale_q(time, ffmpeg::rational(picture_->tick), tracks_[track].tick), -far, far);
}

std::int64_t Soundtrack::patience() const { return std::llround(longest_sound_lag.count() / picture_->tick.value()); }

std::int64_t Soundtrack::start_of_output(const Tags& first) const {
  std::int64_t zero = first.time;
  for (std::size_t track = 0; track < tracks_.size() && first.index == 0; ++track) {
    const std::optional<std::int64_t> start = progress_[track].start;
    if (!start) continue;
    const std::int64_t time =
        av_rescale_q_rnd(*start, tracks_[track].tick, ffmpeg::rational(first.tick), AV_ROUND_DOWN);
    if (is_known(time) && static_cast<double>(first.time - time) * first.tick.value() < longest_lead_seconds) {
      zero = std::min(zero, time);
    }
  }
  return zero;
}

/// Puts the packets that start before `until`, and before the next seam, on the pictures' clock.
void Soundtrack::release(std::size_t track, std::optional<std::int64_t> until) {
  Progress& progress = progress_[track];
  const std::int64_t shift = in_ticks_of(track, picture_->shift);
  while (!progress.waiting.empty() && !progress.waiting.front().after_seam) {
    if (until && progress.waiting.front().packet->pts + shift >= in_ticks_of(track, *until)) return;
    ffmpeg::Owned<AVPacket> packet = std::move(progress.waiting.front().packet);
    progress.waiting.pop_front();
    packet->pts += shift;
    if (fits_on(progress, *packet)) {
      progress.last = packet->pts;
      progress.end = packet->pts + length_of(*packet, tracks_[track]);
      released_.push_back({track, std::move(packet)});
    } else {
      bytes_ -= bytes_of(*packet);
    }
  }
}

/// Drops what waits before the track's next seam, for which there are no pictures.
void Soundtrack::cross_seam(std::size_t track) {
  Progress& progress = progress_[track];
  while (!progress.waiting.empty() && !progress.waiting.front().after_seam) {
    bytes_ -= bytes_of(*progress.waiting.front().packet);
    progress.waiting.pop_front();
  }
  if (progress.waiting.empty()) {  // What is heard next is already on the other side.
    progress.heard.reset();
    progress.new_lap = false;
  } else {
    progress.waiting.front().after_seam = false;
  }
  progress.joining = true;
}

/// Packets cannot be cut, and many players play them back to back whatever their times. So those after a seam are
/// dropped until the overlap, over all seams, is within half a packet.
bool Soundtrack::fits_on(Progress& progress, const AVPacket& packet) {
  if (progress.last && packet.pts <= *progress.last) return false;
  if (progress.last && progress.joining) {
    const std::int64_t overlap = progress.overlap + progress.end - packet.pts;
    if (2 * overlap > packet.duration) return false;
    progress.overlap = overlap < -packet.duration ? 0 : overlap;
  }
  progress.joining = false;
  return true;
}

/// A packet before `from` stays too, because a decoder needs it to get the next one right.
void Soundtrack::keep_only(std::int64_t from, std::optional<std::int64_t> until) {
  std::erase_if(released_, [&](const Sound::Packet& packet) {
    const AVPacket& data = *packet.data;
    const bool outside = data.pts + 2 * data.duration <= in_ticks_of(packet.track, from) ||
                         (until && data.pts >= in_ticks_of(packet.track, *until));
    if (outside) bytes_ -= bytes_of(data);
    return outside;
  });
}

std::shared_ptr<const Sound> Soundtrack::hand_over(std::optional<std::int64_t> until) {
  if (tracks_.empty() || !zero_) return nullptr;
  keep_only(*zero_, until);
  for (Sound::Packet& packet : released_) {
    bytes_ -= bytes_of(*packet.data);
    packet.data->dts = packet.data->pts -= in_ticks_of(packet.track, *zero_);
  }
  return std::make_shared<const Sound>(Sound{tracks_, first_ - *zero_, std::exchange(released_, {})});
}

}  // namespace framelane::io
