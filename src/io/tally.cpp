#include "io/tally.hpp"

#include <algorithm>

namespace framelane::io {

void Tally::pass(const Tags& frame) {
  if (frame.is_repeat) return;
  const Seconds latency = Clock::now() - frame.arrival;
  const std::scoped_lock lock(mutex_);
  latencies_.add(latency);
}

void Tally::drop(const Tags& frame) {
  const std::scoped_lock lock(mutex_);
  if (!frame.is_repeat) ++dropped_;
}

void Tally::take_back(const Tags& frame) {
  const std::scoped_lock lock(mutex_);
  if (!frame.is_repeat) ++taken_back_;
}

std::int64_t Tally::passed() const {
  const std::scoped_lock lock(mutex_);
  return latencies_.count() - taken_back_;
}

std::int64_t Tally::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_ + taken_back_;
}

Latency Tally::latency() const {
  const std::scoped_lock lock(mutex_);
  return {latencies_.percentile(0.5), latencies_.percentile(0.99), latencies_.longest(),
          latencies_.sum() / std::max<std::int64_t>(latencies_.count(), 1)};
}

}  // namespace framelane::io
