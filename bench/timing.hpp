#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace framelane::bench {

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The median microseconds of `work(0)` to `work(count - 1)`.
template <class Work>
double median_us(int count, const Work& work) {
  std::vector<double> times;
  for (int i = 0; i < count; ++i) {
    const auto start = std::chrono::steady_clock::now();
    work(i);
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  return median(times);
}

}  // namespace framelane::bench
