#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "opencv_ways.hpp"
#include "rig.hpp"
#include "timing.hpp"

namespace framelane::bench {
namespace {

constexpr std::size_t past_any_cache = std::size_t{128} << 20;
constexpr double lap_us = 25e3;

class CpuRig final : public Rig {
 public:
  explicit CpuRig(int threads) : threads_(threads) {}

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

  [[nodiscard]] Timer timer(const Call& call, int sets) const override {
    // Work that is too slow for a whole lap is also too slow for the cache to matter, and takes only the last sets.
    const int pairs = static_cast<int>(std::clamp(lap_us / median_us(2, call) / 2, 1.0, sets / 2.0));
    return [call, sets, first = sets - 2 * pairs, threads = threads_] {
      // The last contender's threads spin for a while, and this one's are asleep.
      const auto warm = std::chrono::steady_clock::now() + std::chrono::milliseconds(threads > 1 ? 20 : 0);
      for (int set = 0; std::chrono::steady_clock::now() < warm; set = (set + 1) % sets) call(set);
      return median_us(sets - first, [&](int i) { call(first + i); });
    };
  }

  void wait() const override {}

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<Rig> make_cpu_rig(int threads) {
  cv::setNumThreads(threads);
  return std::make_unique<CpuRig>(threads);
}

}  // namespace framelane::bench
