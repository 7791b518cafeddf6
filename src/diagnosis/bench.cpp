#include "framelane/bench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/json.hpp"
#include "io/optimised.hpp"
#include "runtime/reader.hpp"

namespace framelane {
namespace {

using io::in_microseconds, io::Json;

/// A pipeline that looks back needs two.
std::vector<Frame> first_frames(const Job& job, std::vector<std::string>& notes) {
  io::Context context(job.threads, io::is_live(job.input));
  io::Soundtrack soundtrack;
  runtime::Reader reader(job.input, job.selection, soundtrack, context);
  reader.look();
  reader.begin(false);
  std::vector<Frame> frames;
  while (frames.size() < 2) {
    const std::optional<io::Picture> picture = reader.next();
    if (!picture || (!frames.empty() && picture->frame.type() != frames.front().type())) break;
    copy(picture->frame, frames.emplace_back(picture->frame.type()));
  }
  notes = context.notes();
  return frames;
}

std::string advice_between(const Timing& cpu, const Timing& gpu, Seconds starting_cuda) {
  if (gpu.host >= cpu.host) {
    const std::string exception =
        gpu.call < cpu.host ? fmt::format(", which suits only frames that are already there ({})", name(gpu.call)) : "";
    return fmt::format("Use the CPU: a frame in host memory takes {}, against {} through {}{}.", name(cpu.host),
                       name(gpu.host), name(gpu.device), exception);
  }
  return fmt::format(
      "Use {} for more than {:.0f} frames, which repay the {} that CUDA took to start: a frame takes {} "
      "from host to host, against {} on the CPU.",
      name(gpu.device), std::ceil(starting_cuda / (cpu.host - gpu.host)), name(starting_cuda), name(gpu.host),
      name(cpu.host));
}

Json json_of(const Timing& timing) {
  return {{"device", name(timing.device)},
          {"fused", timing.is_fused},
          {"kernels_per_frame", timing.kernels},
          {"frame_us", in_microseconds(timing.frame)},
          {"call_us", in_microseconds(timing.call)},
          {"host_us", in_microseconds(timing.host)},
          {"pageable_us", in_microseconds(timing.pageable)},
          {"floor_us", in_microseconds(timing.floor)}};
}

}  // namespace

Benchmark benchmark(const Job& job) {
  const Pipeline checked(job.pipeline, {.callbacks = job.callbacks});
  const bool is_automatic = job.device.kind == Device::Kind::automatic;
  const Device wanted = is_automatic ? Device::cuda() : job.device;
  const io::Clock::time_point began = io::Clock::now();
  const std::string obstacle = why_unusable(wanted);
  const Seconds starting_cuda = io::Clock::now() - began;
  if (!is_automatic && !obstacle.empty()) throw Error(fmt::format("cannot use {}: {}", name(wanted), obstacle));

  Benchmark result;
  const std::vector<Frame> frames = first_frames(job, result.notes);
  result.input = frames.front().type();
  std::vector<Timing>& timings = result.timings;
  const auto time_on = [&](Device device) {
    for (const bool fuse : {job.fuse, !job.fuse}) {
      timings.push_back(time_pipeline(
          job.pipeline, {.device = device, .threads = job.threads, .fuse = fuse, .callbacks = job.callbacks}, frames));
    }
  };
  if (obstacle.empty()) time_on(wanted);
  if (is_automatic) time_on(Device::cpu());

  if (!is_automatic) {
    result.advice = fmt::format("Only {} was timed; without --device, bench says which to use.", name(wanted));
  } else if (!obstacle.empty()) {
    result.advice = fmt::format("Use the CPU, since no GPU can be used: {}.", obstacle);
  } else {
    result.advice = advice_between(timings[2], timings[0], starting_cuda);
    if (timings[0].host >= timings[2].host) std::rotate(timings.begin(), timings.begin() + 2, timings.end());
  }
  if (checked.has_video_encoder()) {
    result.notes.emplace_back("the video encoder is left out; run with --report times it");
  }
  if (!io::is_optimised) result.notes.push_back(fmt::format("{}; {}", io::not_optimised, io::how_to_optimise));
  return result;
}

std::string to_json(const Benchmark& figures) {
  Json all = json_of(figures.timings.at(0));
  all["input"] = name(figures.input);
  all["advice"] = figures.advice;
  for (const Timing& timing : figures.timings) all["timings"].push_back(json_of(timing));
  all["notes"] = figures.notes;
  return io::json_text(all, 2) + "\n";
}

}  // namespace framelane
