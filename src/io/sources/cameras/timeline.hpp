#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "io/picture.hpp"

namespace framelane::io {

/// What a camera says of a frame's place. Neither its count nor its clock can be trusted.
struct Stamp {
  std::uint64_t count = 0;
  /// Nanoseconds from any origin, or zero if it has no clock.
  std::uint64_t clock = 0;
  Clock::time_point arrival{};
  /// Whether its clock is this machine's monotonic one.
  bool is_our_clock = false;
};

/// Gives one connection's frames indices and times that start at 0 and always rise.
class Timeline {
 public:
  struct Place {
    std::int64_t index = 0;
    /// In `camera_tick`.
    std::int64_t time = 0;
  };

  /// A count that wraps repeats itself after `count_period` frames. No frame was taken before `started`.
  Timeline(std::uint64_t count_period, Clock::time_point started) : count_period_(count_period), started_(started) {}

  [[nodiscard]] Place place(const Stamp& stamp);
  /// Leaves an index for an incomplete frame, whose stamp may be among what it lacks.
  void skip() { ++skipped_; }

 private:
  [[nodiscard]] std::int64_t frames_between(const Stamp& earlier, const Stamp& later) const;
  [[nodiscard]] std::chrono::nanoseconds time_between(const Stamp& earlier, const Stamp& later) const;

  std::uint64_t count_period_;
  Clock::time_point started_;
  std::optional<Stamp> last_;
  Place place_;
  std::chrono::nanoseconds elapsed_{};
  std::int64_t skipped_ = 0;
};

}  // namespace framelane::io
