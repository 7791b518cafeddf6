#pragma once

#include <array>
#include <cstdint>

#include "framelane/report.hpp"

namespace framelane::io {

/// Any number of durations, in fixed memory.
class Histogram {
 public:
  void add(Seconds duration);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Seconds sum() const { return sum_; }
  [[nodiscard]] Seconds longest() const { return longest_; }
  /// At most 2% above the true one, and never below.
  [[nodiscard]] Seconds percentile(double share) const;

 private:
  std::int64_t count_ = 0;
  Seconds sum_{};
  Seconds longest_{};
  /// There are 64 for each doubling, from a microsecond to a quarter of an hour.
  std::array<std::int64_t, 30 * 64> bins_{};
};

}  // namespace framelane::io
