#include "io/histogram.hpp"

#include <algorithm>
#include <bit>

namespace framelane::io {
namespace {

/// A bin is the exponent and the top of the mantissa of a float, in microseconds.
constexpr int ignored_bits = 17;
constexpr std::uint32_t first_bin = std::bit_cast<std::uint32_t>(1.0F) >> ignored_bits;

Seconds end_of(std::uint32_t bin) {
  return Seconds(std::bit_cast<float>((first_bin + bin + 1) << ignored_bits) * 1e-6);
}

}  // namespace

void Histogram::add(Seconds duration) {
  const float microseconds = std::max(static_cast<float>(duration.count() * 1e6), 1.0F);
  const std::size_t bin = (std::bit_cast<std::uint32_t>(microseconds) >> ignored_bits) - first_bin;
  ++bins_[std::min(bin, bins_.size() - 1)];
  ++count_;
  sum_ += duration;
  longest_ = std::max(longest_, duration);
}

Seconds Histogram::percentile(double share) const {
  double wanted = share * static_cast<double>(count_);
  for (std::size_t bin = 0; bin + 1 < bins_.size(); ++bin) {
    wanted -= static_cast<double>(bins_[bin]);
    if (wanted <= 0) return std::min(end_of(bin), longest_);
  }
  return longest_;
}

}  // namespace framelane::io
