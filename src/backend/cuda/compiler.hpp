#pragma once

#include <string>

#include "backend/cuda/driver.hpp"

namespace framelane::cuda {

struct Target {
  /// 90 for sm_90.
  int architecture = 0;
  /// The newest CUDA major version that the driver takes.
  int newest_major = 0;

  static Target of(const Gpu& gpu) { return {gpu.architecture, gpu.driver_version / 1000}; }
};

/// Such as `13.0`. Throws an Error that says how to get an NVRTC for the target, if none can be loaded.
std::string compiler_version(Target target);

/// Compiles C++20 that may include the headers of `kernels/` to an image for `Kernel`, or finds it in the disk cache.
/// It needs no GPU, and any number of threads and processes may call it at once.
[[nodiscard]] std::string compile(const std::string& source, Target target);

/// Compiles and loads an `extern "C"` function, unless it is still loaded. So pipelines that differ only in their
/// arguments share their kernels, and a new level or gain loads nothing.
[[nodiscard]] std::shared_ptr<const Kernel> kernel_of(const std::string& source, const std::string& entry,
                                                      const Gpu& gpu);

}  // namespace framelane::cuda
