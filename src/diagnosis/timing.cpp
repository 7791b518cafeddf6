#include <fmt/format.h>

#include "backend/cuda/driver.hpp"
#include "diagnosis/call.hpp"
#include "diagnosis/floor.hpp"
#include "diagnosis/stopwatch.hpp"
#include "framelane/bench.hpp"
#include "framelane/error.hpp"

namespace framelane {
namespace diagnosis {
namespace {

constexpr Seconds budget{0.4};
/// After the first frame. A pipeline that is slower than this allows gains nothing from a cache.
constexpr std::chrono::seconds longest_warm_up{1};

/// Calls that take turns, so that each finds its pixels in memory and not in a cache.
class Rota {
 public:
  /// Each has been made once. There are enough for `bytes` in all, but no more than `most`.
  Rota(Pipeline& pipeline, std::span<const Frame> frames, Memory memory, int gpu, std::size_t bytes, std::size_t most) {
    std::size_t held = 0;
    auto deadline = io::Clock::time_point::max();
    const auto wants_more = [&] { return held < bytes && calls_.size() < most && io::Clock::now() < deadline; };
    // An even number, since a history's two halves change places with each frame.
    while (wants_more() || calls_.size() % 2 != 0) {
      Call& call = calls_.emplace_back(pipeline, frames[calls_.size() % frames.size()], memory, gpu);
      call.start(nullptr);
      call.collect();
      held += call.bytes();
      for (const Measurements& list : call.lists()) held += list.reserved_bytes();
      if (calls_.size() == 1) deadline = io::Clock::now() + longest_warm_up;
    }
  }

  [[nodiscard]] std::size_t size() const { return calls_.size(); }
  [[nodiscard]] Call& operator[](std::size_t turn) { return calls_[turn % calls_.size()]; }

 private:
  std::deque<Call> calls_;
};

void time_on_cpu(Pipeline& pipeline, std::span<const Frame> frames, Timing& timing) {
  Rota rota(pipeline, frames, Memory::host, 0, past_any_cache, 1024);
  timing.frame = timing.call = timing.host = timing.pageable = median_time(budget, [&](std::size_t turn) {
    rota[turn].start(nullptr);
    rota[turn].collect();
  });
}

Seconds time_of_call(Rota& rota, Stream stream) {
  return median_time(budget / 4, [&](std::size_t turn) {
    rota[turn].start(stream);
    rota[turn].collect();
    cuda::synchronise(stream);
  });
}

/// Replaying a graph leaves out the cost of launching, but it cannot hold a file's or a list's event.
Seconds time_of_frame(Rota& rota, const cuda::Gpu& gpu, Stream stream) {
  const std::size_t frames = 4 * rota.size();
  const auto queue_all = [&] {
    for (std::size_t turn = 0; turn < frames; ++turn) rota[turn].start(stream);
  };
  std::optional<cuda::Replay> replay;
  if (rota[0].has_only_pictures()) replay.emplace(gpu, stream, queue_all);
  const Seconds time = median_time(budget / 4, [&](std::size_t) {
    replay ? replay->launch(stream) : queue_all();
    cuda::synchronise(stream);
  });
  return time / frames;
}

void time_on_gpu(Pipeline& pipeline, std::span<const Frame> frames, Timing& timing) {
  const cuda::Gpu& gpu = cuda::Gpu::get(timing.device.index);
  const cuda::Current current(gpu);
  const auto stream = cuda::make_stream(gpu);
  const auto rota_in = [&](Memory memory, std::size_t most) {
    auto rota = std::make_unique<Rota>(pipeline, frames, memory, gpu.index, 8 * past_any_cache, most);
    cuda::synchronise(nullptr);
    return rota;
  };
  timing.host = time_of_call(*rota_in(Memory::pinned, 4), stream.get());
  timing.pageable = time_of_call(*rota_in(Memory::host, 4), stream.get());
  const std::unique_ptr<Rota> rota = rota_in(Memory::device, 32);
  timing.call = time_of_call(*rota, stream.get());
  timing.frame = time_of_frame(*rota, gpu, stream.get());
}

}  // namespace
}  // namespace diagnosis

Timing time_pipeline(std::string_view text, PipelineOptions options, std::span<const Frame> frames) {
  if (frames.empty()) throw UsageError("timing a pipeline needs at least one frame");
  const FrameType type = frames.front().type();
  for (const Frame& frame : frames) {
    if (frame.type() != type) {
      throw UsageError(fmt::format("the frames to time must be alike, not {} and {}", name(type), name(frame.type())));
    }
  }
  if (options.device.kind == Device::Kind::automatic) options.device = Device::cpu();
  Pipeline pipeline(text, options);
  Timing timing{options.device, options.fuse, pipeline.kernel_count(type)};
  (timing.device.kind == Device::Kind::cuda ? diagnosis::time_on_gpu : diagnosis::time_on_cpu)(pipeline, frames,
                                                                                               timing);
  timing.floor =
      Seconds(diagnosis::bytes_that_must_move(text, options, type) / copy_bandwidth(timing.device, options.threads));
  return timing;
}

}  // namespace framelane
