#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <iterator>
#include <opencv2/core/utility.hpp>
#include <set>
#include <span>
#include <sstream>

#include "analysis.hpp"
#include "framelane/error.hpp"
#include "jpeg.hpp"
#include "props.hpp"
#include "sweep.hpp"
#include "table.hpp"

namespace framelane::bench {
namespace {

constexpr const char* usage = R"(Usage: framelane_bench [OPTION]... [FILTER]...

Times framelane beside OpenCV on the CPU and beside NPP and nvJPEG on a GPU, and checks every output. A filter keeps the
cases whose names have all its words. The status is 1 if a check fails, but not if a bar is missed.

  --device cpu|cuda  Only this device
  --one-thread       On the CPU, not also on all cores
  --sweep            Each step over its formats and sizes, and random chains, sorted by their ratio at the end
  --list             Print each case's size, format and pipeline, and time nothing
  --cross-check      Also time each pipeline as `framelane bench` does
)";

struct Request {
  Device device;
  std::vector<std::string> filters;
  std::set<int> threads{1, cv::getNumberOfCPUs()};
  bool sweep = false;
  bool list = false;
  bool cross_check = false;
  bool help = false;
};

Request parse(std::span<char*> arguments) {
  Request request;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    if (argument == "--help" || argument == "-h") {
      request.help = true;
    } else if (argument == "--sweep") {
      request.sweep = true;
    } else if (argument == "--list") {
      request.list = true;
    } else if (argument == "--one-thread") {
      request.threads = {1};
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

/// Whether the name has each of the filter's words.
bool matches(const Case& job, const std::string& filter) {
  std::istringstream words(filter);
  return std::all_of(std::istream_iterator<std::string>(words), {},
                     [name = label(job)](const std::string& word) { return name.find(word) != std::string::npos; });
}

bool compare_on(const Rig& rig, const std::vector<Case>& jobs, const Scene& scene, const Request& request) {
  bool passed = print_table(rig, jobs, scene, {.sorted = request.sweep, .cross_check = request.cross_check});
  if (request.sweep) return passed;
  for (const std::string& filter : request.filters) passed = compare_analysis(rig, scene, filter) && passed;
  return passed;
}

bool compare_on_cpu(const std::vector<Case>& jobs, const Scene& scene, const Request& request) {
  bool passed = true;
  for (const int threads : request.threads) passed = compare_on(*make_cpu_rig(threads), jobs, scene, request) && passed;
  return passed;
}

bool compare_on_gpu([[maybe_unused]] const std::vector<Case>& jobs, [[maybe_unused]] const Scene& scene,
                    const Request& request) {
#ifdef FRAMELANE_HAS_NPP
  const std::string reason = why_unusable(Device::cuda());
  if (reason.empty()) {
    const std::unique_ptr<Rig> rig = make_gpu_rig();
    bool passed = compare_on(*rig, jobs, scene, request);
    if (request.sweep) return passed;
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
  std::vector<Case> jobs = request.sweep ? sweep() : cases();
  std::erase_if(jobs, [&](const Case& job) {
    return std::ranges::none_of(request.filters, [&](const std::string& filter) { return matches(job, filter); });
  });
  for (const std::string& filter : request.filters) {
    if ((request.sweep || (!filter.starts_with("jpeg") && !names_analysis(filter))) &&
        std::ranges::none_of(jobs, [&](const Case& job) { return matches(job, filter); })) {
      throw UsageError(fmt::format("no case has '{}' in its name", filter));
    }
  }

  if (request.list) {
    for (const Case& job : jobs) fmt::print("{} {}\n", name(job.input), job.pipeline);
    return 0;
  }

  const Scene scene;
  const Props props(jobs);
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
