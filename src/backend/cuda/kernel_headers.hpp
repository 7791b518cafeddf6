#pragma once

#include <span>

namespace framelane::cuda {

struct KernelHeader {
  /// As it is included: "kernels/lanes.hpp".
  const char* name;
  const char* text;
};

/// Every header under src/kernels, as the build embedded it.
[[nodiscard]] std::span<const KernelHeader> kernel_headers();

}  // namespace framelane::cuda
