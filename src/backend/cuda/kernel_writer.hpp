#pragma once

#include <string>

#include "backend/cuda/memory_writer.hpp"

namespace framelane::cuda {

inline constexpr const char* kernel_entry = "fused";

struct WrittenKernel {
  std::string source;
  Arguments arguments;
  LaunchShape shape;
};

/// Writes a pass of `cuda::plan` as straight-line calls to the templates of `kernels/warp.hpp`.
[[nodiscard]] WrittenKernel write_kernel(const graph::Plan& plan, const graph::Pass& pass, const Alignments& alignments,
                                         Constants& constants, int multiprocessors);

}  // namespace framelane::cuda
