#include "io/sources/cameras/timeline.hpp"

#include <algorithm>
#include <utility>

#include "io/sources/cameras/cameras.hpp"

namespace framelane::io {
namespace {

using std::chrono::nanoseconds;
using Ticks = std::chrono::duration<std::int64_t, std::ratio<camera_tick.numerator, camera_tick.denominator>>;

/// Hours of frames. A longer step is a fault in the count.
constexpr std::uint64_t longest_step = 1 << 24;

}  // namespace

Timeline::Place Timeline::place(const Stamp& stamp) {
  const std::int64_t skipped = std::exchange(skipped_, 0);
  place_.index += last_ ? std::max(skipped + 1, frames_between(*last_, stamp)) : skipped;
  if (last_) {
    elapsed_ += time_between(*last_, stamp);
    place_.time = std::max(place_.time + 1, std::chrono::round<Ticks>(elapsed_).count());
  }
  last_ = stamp;
  return place_;
}

std::int64_t Timeline::frames_between(const Stamp& earlier, const Stamp& later) const {
  // Going back by less than half the period is a restart.
  const bool has_wrapped = later.count < earlier.count && earlier.count - later.count > count_period_ / 2;
  const std::uint64_t step = later.count - earlier.count + (has_wrapped ? count_period_ : 0);
  return step <= longest_step ? static_cast<std::int64_t>(step) : 0;
}

nanoseconds Timeline::time_between(const Stamp& earlier, const Stamp& later) const {
  // A frame may wait long in a queue, so the clock is checked against the whole connection, with room for drift.
  const nanoseconds connected = later.arrival - started_;
  const nanoseconds most = connected + connected / 100 + std::chrono::seconds(1) - elapsed_;
  const std::uint64_t step = later.clock - earlier.clock;
  const bool is_credible = earlier.clock != 0 && later.clock > earlier.clock && std::cmp_less_equal(step, most.count());
  return is_credible ? nanoseconds(step) : later.arrival - earlier.arrival;
}

}  // namespace framelane::io
