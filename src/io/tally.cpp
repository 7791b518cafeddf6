#include "io/tally.hpp"

#include <algorithm>
#include <cmath>

namespace framelane::io {
namespace {

constexpr Seconds first_bin{1e-6};
constexpr double growth = 1.02;

}  // namespace

void Tally::pass(const Tags& frame) {
  if (frame.is_repeat) return;
  const Seconds latency = Clock::now() - frame.arrival;
  const double bin = std::ceil(std::log(std::max(latency / first_bin, 1.0)) / std::log(growth));
  const std::scoped_lock lock(mutex_);
  ++passed_;
  ++bins_[std::min(static_cast<std::size_t>(bin), bins_.size() - 1)];
  longest_ = std::max(longest_, latency);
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
  return passed_ - taken_back_;
}

std::int64_t Tally::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_ + taken_back_;
}

Latency Tally::latency() const {
  const std::scoped_lock lock(mutex_);
  return {percentile(0.5), percentile(0.99), longest_};
}

Seconds Tally::percentile(double share) const {
  double wanted = share * static_cast<double>(passed_);
  for (std::size_t bin = 0; bin + 1 < bins_.size(); ++bin) {
    wanted -= static_cast<double>(bins_[bin]);
    if (wanted <= 0) return std::min(first_bin * std::pow(growth, bin), longest_);
  }
  return longest_;
}

}  // namespace framelane::io
