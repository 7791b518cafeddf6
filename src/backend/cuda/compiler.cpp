#include "backend/cuda/compiler.hpp"

#include <fmt/format.h>

#include <deque>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "backend/cuda/kernel_cache.hpp"
#include "backend/cuda/kernel_headers.hpp"
#include "backend/cuda/nvrtc.hpp"

namespace framelane::cuda {
namespace {

constexpr std::size_t kernels_kept_loaded = 64;

}  // namespace

std::string compiler_version(Target target) {
  const auto [major, minor] = Nvrtc::get(target).version();
  return fmt::format("{}.{}", major, minor);
}

std::string compile(const std::string& source, Target target) {
  const Nvrtc& nvrtc = Nvrtc::get(target);
  const std::vector<std::string> options{
      nvrtc.architecture_option(target.architecture), "--std=c++20",
      "--device-as-default-execution-space",  // The CPU shares the headers, so their functions are not annotated.
      "--fmad=false",                         // Fused multiply-adds would round differently from the CPU.
  };

  const std::string version = compiler_version(target);
  std::vector<std::string_view> ingredients{version, source};
  ingredients.insert(ingredients.end(), options.begin(), options.end());
  for (const KernelHeader& header : kernel_headers()) ingredients.insert(ingredients.end(), {header.name, header.text});

  const CacheEntry entry(ingredients);
  if (auto cached = entry.read()) return std::move(*cached);
  std::string image = nvrtc.compile(source, kernel_headers(), options);
  entry.write(image);
  return image;
}

std::shared_ptr<const Kernel> kernel_of(const std::string& source, const std::string& entry, const Gpu& gpu) {
  static std::mutex mutex;
  static std::map<std::tuple<int, std::string, std::string>, std::weak_ptr<const Kernel>> loaded;
  std::unique_lock lock(mutex);
  std::erase_if(loaded, [](const auto& known) { return known.second.expired(); });
  if (auto kernel = loaded[{gpu.index, entry, source}].lock()) return kernel;
  // The entries of one source are asked for in a row, and the disk cache may not be writable.
  static std::tuple<int, std::string, std::string> latest;
  auto [index, known_source, image] = latest;
  lock.unlock();
  if (index != gpu.index || known_source != source) image = compile(source, Target::of(gpu));
  auto kernel = std::make_shared<const Kernel>(gpu, image, entry.c_str());
  lock.lock();
  latest = {gpu.index, source, std::move(image)};
  loaded[{gpu.index, entry, source}] = kernel;
  // So that a pipeline for each of many clips does not load them each time. It outlives the driver.
  static auto& recent = *new std::deque<std::shared_ptr<const Kernel>>;
  recent.push_back(kernel);
  if (recent.size() > kernels_kept_loaded) recent.pop_front();
  return kernel;
}

}  // namespace framelane::cuda
