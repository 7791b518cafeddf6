#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <opencv2/core/utility.hpp>
#include <span>

#include "analysis.hpp"
#include "framelane/error.hpp"
#include "jpeg.hpp"
#include "measure.hpp"
#include "props.hpp"

namespace framelane::bench {
namespace {

constexpr const char* usage = R"(Usage: framelane_bench [--device cpu|cuda] [--cross-check] [FILTER]...

Times framelane beside OpenCV on the CPU and beside NPP and nvJPEG on a GPU, and checks every output. Filters keep the cases whose
names contain any of them. The status is 1 if a check fails, but not if a bar is missed.
--cross-check also times each pipeline as `framelane bench` does.
)";

/// The share of the floor's speed that counts as near it.
constexpr double near_floor = 0.8;

struct Request {
  Device device;
  std::vector<std::string> filters;
  bool cross_check = false;
  bool help = false;
};

Request parse(std::span<char*> arguments) {
  Request request;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    if (argument == "--help" || argument == "-h") {
      request.help = true;
    } else if (argument == "--cross-check") {
      request.cross_check = true;
    } else if (argument == "--device" && i + 1 < arguments.size()) {
      request.device = parse_device(arguments[++i]);
    } else if (!argument.starts_with('-')) {
      request.filters.emplace_back(argument);
    } else {
      throw UsageError(fmt::format("unexpected '{}'\n\n{}", argument, usage));
    }
  }
  if (request.device.index != 0)
    throw UsageError("the benchmark takes the first GPU: choose with CUDA_VISIBLE_DEVICES");
  if (request.filters.empty()) request.filters = {""};
  return request;
}

std::string verdict(Bar bar, const Measurement& measured) {
  if (bar.ratio == 0) return "";
  const double time = measured.framelane.frame;
  const bool met = time > 0 && (measured.peer.frame >= bar.ratio * time ||
                                (bar.or_near_floor && measured.floor >= near_floor * time));
  return fmt::format("{:.2g}x {}", bar.ratio, met ? "met" : "MISSED");
}

void print_cross_check(const Rig& rig, const Case& job, const Scene& scene, const Times& ours) {
  const Timing timing = time_pipeline(job.pipeline, rig.options(), scene.frames(job.input));
  const auto beside = [](Seconds time, double us) {
    return fmt::format("{} ({:+.0f}%)", name(time), 1e8 * time.count() / us - 100);
  };
  fmt::print("    framelane bench: {}{}\n", beside(timing.frame, ours.frame),
             rig.is_gpu() ? ", call " + beside(timing.call, ours.call) : "");
}

/// Prints a row for each case as it is measured, and returns whether every check passed.
bool print_table(const Rig& rig, const std::vector<Case>& jobs, const Scene& scene, bool cross_check) {
  if (jobs.empty()) return true;
  constexpr const char* columns = "{:<69} {:>9} {:>9} {:>6} {:<11} {:>7} {:>7} {:>13}  {:<6} {}\n";
  fmt::print("\n{}. A copy moves {:.0f} GB/s. Microseconds a frame, on {}.\n", rig.description(),
             rig.bandwidth() / 1000, scene.description());
  fmt::print(columns, "case", "framelane", "peer", "ratio", "bar", "floor", rig.is_gpu() ? "kernels" : "passes",
             rig.is_gpu() ? "call and wait" : "", "check", "the peer's fastest way");
  bool passed = true;
  for (const Case& job : jobs) {
    Measurement measured;
    try {
      measured = measure(rig, job, scene);
    } catch (const std::exception& error) {
      measured.faults.emplace_back(error.what());
    }
    const auto time = [](double us) { return us > 0 ? fmt::format("{:.1f}", us) : "-"; };
    const bool both = measured.framelane.frame > 0 && measured.peer.frame > 0;
    fmt::print(columns, label(job), time(measured.framelane.frame), time(measured.peer.frame),
               both ? fmt::format("{:.2f}", measured.peer.frame / measured.framelane.frame) : "-",
               both ? verdict(rig.is_gpu() ? job.on_gpu : job.on_cpu, measured) : "", time(measured.floor),
               measured.kernels, rig.is_gpu() ? time(measured.framelane.call) + " / " + time(measured.peer.call) : "",
               measured.faults.empty() ? "ok" : "FAILED", measured.way);
    for (const std::string& fault : measured.faults) fmt::print("    {}\n", fault);
    if (cross_check && measured.framelane.frame > 0) print_cross_check(rig, job, scene, measured.framelane);
    if (std::fflush(stdout) != 0) throw Error("cannot write the table");
    passed = passed && measured.faults.empty();
  }
  return passed;
}

bool compare_on(const Rig& rig, const std::vector<Case>& jobs, const Scene& scene, const Request& request) {
  bool passed = print_table(rig, jobs, scene, request.cross_check);
  for (const std::string& filter : request.filters) passed = compare_analysis(rig, scene, filter) && passed;
  return passed;
}

bool compare_on_cpu(const std::vector<Case>& jobs, const Scene& scene, const Request& request) {
  const bool alone = compare_on(*make_cpu_rig(1), jobs, scene, request);
  const int cores = cv::getNumberOfCPUs();
  return (cores == 1 || compare_on(*make_cpu_rig(cores), jobs, scene, request)) && alone;
}

bool compare_on_gpu([[maybe_unused]] const std::vector<Case>& jobs, [[maybe_unused]] const Scene& scene,
                    const Request& request) {
#ifdef FRAMELANE_HAS_NPP
  const std::string reason = why_unusable(Device::cuda());
  if (reason.empty()) {
    const std::unique_ptr<Rig> rig = make_gpu_rig();
    bool passed = compare_on(*rig, jobs, scene, request);
    for (const std::string& filter : request.filters) passed = compare_jpeg(*rig, scene, filter) && passed;
    return passed;
  }
#else
  const std::string reason = "this build did not find NPP";
#endif
  if (request.device.kind == Device::Kind::cuda) throw Error("cannot compare on a GPU: " + reason);
  fmt::print("\nNo comparison on a GPU: {}\n", reason);
  return true;
}

int run(const Request& request) {
  if (request.help) {
    fmt::print("{}", usage);
    return 0;
  }
  std::vector<Case> jobs = cases();
  const auto matches = [](const Case& job, const std::string& filter) {
    return label(job).find(filter) != std::string::npos;
  };
  std::erase_if(jobs, [&](const Case& job) {
    return std::ranges::none_of(request.filters, [&](const std::string& filter) { return matches(job, filter); });
  });
  for (const std::string& filter : request.filters) {
    if (!filter.starts_with("jpeg") && !names_analysis(filter) &&
        std::ranges::none_of(jobs, [&](const Case& job) { return matches(job, filter); })) {
      throw UsageError(fmt::format("no case has '{}' in its name", filter));
    }
  }

  const Scene scene;
  const Props props;
  const Device::Kind kind = request.device.kind;
  const bool cpu_passed = kind == Device::Kind::cuda || compare_on_cpu(jobs, scene, request);
  const bool gpu_passed = kind == Device::Kind::cpu || compare_on_gpu(jobs, scene, request);
  return cpu_passed && gpu_passed ? 0 : 1;
}

}  // namespace
}  // namespace framelane::bench

int main(int argc, char** argv) {
  try {
    return framelane::bench::run(framelane::bench::parse({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    fmt::print(stderr, "framelane_bench: {}\n", error.what());
    return dynamic_cast<const framelane::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
