#include "backend/cuda/compiler.hpp"

#include <fmt/format.h>

#include <vector>

#include "backend/cuda/kernel_cache.hpp"
#include "backend/cuda/kernel_headers.hpp"
#include "backend/cuda/nvrtc.hpp"

namespace framelane::cuda {

void require_compiler(Target target) { Nvrtc::get(target); }

std::string compile(const std::string& source, Target target) {
  const Nvrtc& nvrtc = Nvrtc::get(target);
  const std::vector<std::string> options{
      nvrtc.architecture_option(target.architecture), "--std=c++20",
      "--device-as-default-execution-space",  // The CPU shares the headers, so their functions are not annotated.
      "--fmad=false",                         // Fused multiply-adds would round differently from the CPU.
  };

  const std::string version = fmt::format("{}.{}", nvrtc.version().first, nvrtc.version().second);
  std::vector<std::string_view> ingredients{version, source};
  ingredients.insert(ingredients.end(), options.begin(), options.end());
  for (const KernelHeader& header : kernel_headers()) ingredients.insert(ingredients.end(), {header.name, header.text});

  const CacheEntry entry(ingredients);
  if (auto cached = entry.read()) return std::move(*cached);
  std::string image = nvrtc.compile(source, kernel_headers(), options);
  entry.write(image);
  return image;
}

}  // namespace framelane::cuda
