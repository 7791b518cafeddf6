#include "diagnosis/bandwidth.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cstring>
#include <map>
#include <mutex>

#include "diagnosis/stopwatch.hpp"
#include "framelane/bench.hpp"

namespace framelane {
namespace diagnosis {
namespace {

constexpr Seconds budget{0.1};

/// Timed as frames are: the median of many short copies, which rotate through more memory than the cache holds.
double host_copy_rate(int threads) {
  constexpr std::size_t slices = 16;
  const std::vector<std::uint8_t> from(past_any_cache, 1);
  std::vector<std::uint8_t> to(past_any_cache);
  const std::size_t share = past_any_cache / slices / threads;
  tbb::task_arena arena(threads);
  const Seconds time = median_time(budget, [&](std::size_t round) {
    arena.execute([&] {
      tbb::parallel_for(0, threads, [&](int thread) {
        const std::size_t start = (round % slices * threads + thread) * share;
        std::memcpy(&to[start], &from[start], share);
      });
    });
  });
  return static_cast<double>(share * threads) / time.count();
}

}  // namespace

double transfer_rate(const cuda::Gpu& gpu, Memory from, Memory to) {
  // Enough for no cache to hold, and for the launch not to count.
  constexpr int copies = 4;
  const FrameType type{Format::gray, {16384, from == to ? 15000 : 2048}};
  const Frame source(type, from, gpu.index);
  const Frame destination(type, to, gpu.index);
  // Pages that were never written are all one page.
  if (from != Memory::device) std::memset(source.view().planes[0].data, 1, packed_bytes(type));
  const cuda::Current current(gpu);
  const auto stream = cuda::make_stream(gpu);
  const Seconds time = median_time(budget, [&](std::size_t) {
    for (int i = 0; i < copies; ++i) cuda::copy_async(source, destination, stream.get());
    cuda::synchronise(stream.get());
  });
  return static_cast<double>(copies * packed_bytes(type)) / time.count();
}

}  // namespace diagnosis

double copy_bandwidth(Device device, int threads) {
  const bool is_gpu = device.kind == Device::Kind::cuda;
  const int cores = tbb::info::default_concurrency();
  const int which = is_gpu ? device.index : threads > 0 ? std::min(threads, cores) : cores;
  static std::mutex mutex;
  static std::map<std::pair<bool, int>, double> measured;
  const std::scoped_lock lock(mutex);
  double& rate = measured[{is_gpu, which}];
  if (rate == 0) {
    rate = is_gpu ? diagnosis::transfer_rate(cuda::Gpu::get(which), Memory::device, Memory::device)
                  : diagnosis::host_copy_rate(which);
  }
  return 2 * rate;
}

}  // namespace framelane
