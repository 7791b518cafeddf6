#include <fmt/format.h>

#include <cstring>
#include <opencv2/core.hpp>

#include "opencv_ways.hpp"
#include "rig.hpp"
#include "timing.hpp"

namespace framelane::bench {
namespace {

constexpr std::size_t past_any_cache = std::size_t{128} << 20;

/// Timed as frames are: the median of many short copies, which rotate through more memory than the cache holds.
double measure_bandwidth(int threads) {
  constexpr int slices = 16;
  const std::vector<std::uint8_t> from(past_any_cache, 1);
  std::vector<std::uint8_t> to(past_any_cache);
  const std::size_t share = past_any_cache / slices / threads;
  const double us = median_us(5 * slices, [&](int round) {
    cv::parallel_for_({0, threads}, [&](const cv::Range& shares) {
      const std::size_t start = (round % slices * threads + shares.start) * share;
      std::memcpy(&to[start], &from[start], shares.size() * share);
    });
  });
  return 2.0 * static_cast<double>(share * threads) / us;
}

class CpuRig final : public Rig {
 public:
  CpuRig(int threads, double bandwidth) : threads_(threads), bandwidth_(bandwidth) {}

  [[nodiscard]] std::string description() const override {
    return fmt::format("CPU, {} thread{}, beside OpenCV {}", threads_, threads_ == 1 ? "" : "s",
                       cv::getVersionString());
  }

  [[nodiscard]] PipelineOptions options() const override { return {.device = Device::cpu(), .threads = threads_}; }
  [[nodiscard]] Stream stream() const override { return nullptr; }

  [[nodiscard]] std::vector<Way> peer_ways(const Case& job, const View& /*sample*/) const override {
    return opencv_ways(job);
  }

  [[nodiscard]] std::shared_ptr<std::uint8_t> allocate(std::size_t bytes) const override {
    return {static_cast<std::uint8_t*>(cv::fastMalloc(bytes)), cv::fastFree};
  }

  [[nodiscard]] int set_count(std::size_t bytes) const override {
    return static_cast<int>(past_any_cache / bytes / 2 + 1) * 2;
  }

  [[nodiscard]] double bandwidth() const override { return bandwidth_; }

  [[nodiscard]] Timer timer(const Call& call, int sets) const override {
    return [call, sets] { return median_us(sets, call); };
  }

  void wait() const override {}

 private:
  int threads_;
  double bandwidth_;
};

}  // namespace

std::unique_ptr<Rig> make_cpu_rig(int threads) {
  cv::setNumThreads(threads);
  return std::make_unique<CpuRig>(threads, measure_bandwidth(threads));
}

}  // namespace framelane::bench
