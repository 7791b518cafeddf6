#include "io/sources/cameras/camera_source.hpp"

#include <fmt/format.h>

#include "io/sources/cameras/cameras.hpp"

namespace framelane::io {
namespace {

/// How long a stop can go unnoticed.
constexpr std::chrono::milliseconds longest_wait{25};
/// After so many in a row, the user is probably looking at a run that seems to hang.
constexpr int incomplete_worth_a_note = 20;

}  // namespace

void CameraSource::start() {
  timeline_.emplace(count_period_, Clock::now());
  start_camera();
}

std::optional<Picture> CameraSource::next(FramePool& frames) {
  Timeline& timeline = timeline_.value();
  int in_a_row = 0;
  while (!context_.stopped()) {
    std::optional<Shot> shot = take(frames, longest_wait);
    if (!shot) continue;
    if (shot->flaw.empty()) {
      const Timeline::Place place = timeline.place(shot->stamp);
      Tags tags = common_tags();
      tags.index = place.index;
      tags.time = place.time;
      tags.arrival = shot->stamp.arrival;
      if (shot->stamp.is_our_clock) tags.captured = Clock::time_point(std::chrono::nanoseconds(shot->stamp.clock));
      return Picture{.frame = std::move(shot->frame), .tags = std::move(tags), .coded = std::move(shot->coded)};
    }
    timeline.skip();
    ++incomplete_;
    if (++in_a_row == incomplete_worth_a_note) {
      context_.note(fmt::format("{} keeps sending incomplete frames: {}", info().name, shot->flaw));
    }
  }
  throw Stopped();
}

Tags CameraSource::tags_at(std::optional<double> fps) {
  Tags tags = even_tags(0, fps);
  tags.tick = camera_tick;
  return tags;
}

bool holds_plane(std::size_t bytes, std::size_t stride, PlaneShape shape) {
  return stride >= shape.row_bytes && bytes >= stride * (shape.rows - 1) + shape.row_bytes;
}

}  // namespace framelane::io
