#pragma once

#include <algorithm>
#include <vector>

#include "framelane/report.hpp"
#include "io/picture.hpp"

namespace framelane::diagnosis {

/// More than a processor's caches hold.
constexpr std::size_t past_any_cache = std::size_t{128} << 20;

/// The median time of `work(0)`, `work(1)` and so on, for as many calls as fit into `budget`, but three at least.
template <class Work>
Seconds median_time(Seconds budget, Work work) {
  constexpr std::size_t most_calls = 10'000;
  std::vector<Seconds> times;
  for (Seconds spent{}; times.size() < 3 || (spent < budget && times.size() < most_calls); spent += times.back()) {
    const io::Clock::time_point began = io::Clock::now();
    work(times.size());
    times.emplace_back(io::Clock::now() - began);
  }
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}

}  // namespace framelane::diagnosis
