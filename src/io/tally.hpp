#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "io/histogram.hpp"
#include "io/picture.hpp"

namespace framelane::io {

/// Counts the frames that pass one place and those that are dropped there, with their latency, in fixed memory. Any
/// thread may use it. A repeated frame does not count.
class Tally {
 public:
  void pass(const Tags& frame);
  void drop(const Tags& frame);
  /// Counts as dropped one that passed, and then was of no use. Its latency still counts.
  void take_back(const Tags& frame);
  /// Counts frames that were not wanted.
  void leave_out(std::int64_t frames) { left_out_ += frames; }

  [[nodiscard]] std::int64_t left_out() const { return left_out_; }
  [[nodiscard]] std::int64_t passed() const;
  [[nodiscard]] std::int64_t dropped() const;
  [[nodiscard]] Latency latency() const;

 private:
  mutable std::mutex mutex_;
  Histogram latencies_;
  std::int64_t dropped_ = 0;
  std::int64_t taken_back_ = 0;
  std::atomic<std::int64_t> left_out_ = 0;
};

}  // namespace framelane::io
