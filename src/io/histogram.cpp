#include "io/histogram.hpp"

#include <algorithm>
#include <cmath>

namespace framelane::io {
namespace {

constexpr Seconds first_bin{1e-6};
constexpr double growth = 1.02;

}  // namespace

void Histogram::add(Seconds duration) {
  const double bin = std::ceil(std::log(std::max(duration / first_bin, 1.0)) / std::log(growth));
  ++bins_[std::min(static_cast<std::size_t>(bin), bins_.size() - 1)];
  ++count_;
  sum_ += duration;
  longest_ = std::max(longest_, duration);
}

Seconds Histogram::percentile(double share) const {
  double wanted = share * static_cast<double>(count_);
  for (std::size_t bin = 0; bin + 1 < bins_.size(); ++bin) {
    wanted -= static_cast<double>(bins_[bin]);
    if (wanted <= 0) return std::min(first_bin * std::pow(growth, bin), longest_);
  }
  return longest_;
}

}  // namespace framelane::io
