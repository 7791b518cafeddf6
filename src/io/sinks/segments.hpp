#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "framelane/report.hpp"
#include "io/picture.hpp"

namespace framelane::io {

/// Says where `--segment` cuts: at each multiple of its length after the first frame, so that no error builds up.
class Segments {
 public:
  explicit Segments(std::optional<Seconds> length) : length_(length) {}

  /// Whether this frame begins a file, as the first one does. Ask only about frames that can.
  [[nodiscard]] bool begins_file(const Tags& frame) {
    constexpr Seconds rounding{1e-6};
    if (!first_time_) first_time_ = frame.time;
    const double number = length_ ? std::floor((frame.seconds(frame.time - *first_time_) + rounding) / *length_) : 0;
    if (number <= number_) return false;
    number_ = number;
    return true;
  }

 private:
  std::optional<Seconds> length_;
  std::optional<std::int64_t> first_time_;
  double number_ = -1;
};

}  // namespace framelane::io
