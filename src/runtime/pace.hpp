#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "framelane/run.hpp"
#include "io/context.hpp"
#include "io/picture.hpp"

namespace framelane::runtime {

/// Lets pictures pass when a camera would have taken them: the first at once, and the others by their timestamps.
class Pace {
 public:
  Pace(const io::Tags& first, const io::Context& context) : context_(context), first_time_(first.time) {}

  /// Returns early once the context is stopped.
  void wait_for(const io::Tags& picture) const {
    constexpr Seconds stop_check{0.025};
    const Seconds due(static_cast<double>(picture.time - first_time_) * picture.tick.value());
    while (!context_.stopped()) {
      const Seconds left = due - (Clock::now() - started_);
      if (left <= Seconds::zero()) return;
      std::this_thread::sleep_for(std::min(left, stop_check));
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  const io::Context& context_;
  std::int64_t first_time_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace framelane::runtime
