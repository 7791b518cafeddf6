#pragma once

#include <map>
#include <string>

#include "backend/cuda/arguments.hpp"
#include "backend/cuda/constants.hpp"
#include "backend/cuda/geometry.hpp"

namespace framelane::cuda {

inline constexpr const char* kernel_entry = "fused";

/// For each of the caller's buffers that a pass touches, the power of two up to 16 that divides its address and stride.
using Alignments = std::map<graph::BufferId, int>;

/// Sets `alignments` for one frame's buffers. It allocates only the first time.
void measure_alignments(const graph::Plan& plan, const graph::Pass& pass, std::span<const PlaneView> buffers,
                        Alignments& alignments);

struct WrittenKernel {
  std::string source;
  Arguments arguments;
  LaunchShape shape;
};

/// Writes a pass of `cuda::plan` as straight-line calls to the templates of `kernels/warp.hpp`.
[[nodiscard]] WrittenKernel write_kernel(const graph::Plan& plan, const graph::Pass& pass, const Alignments& alignments,
                                         Constants& constants, int multiprocessors);

}  // namespace framelane::cuda
