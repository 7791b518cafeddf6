#include <fmt/format.h>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/driver_api.hpp"

namespace framelane::cuda {
namespace {

/// Before CUDA 12.3, a graph could not hold such a launch.
bool can_start_early(const Gpu& gpu) { return gpu.architecture >= 90 && gpu.driver_version >= 12030; }

}  // namespace

Kernel::Kernel(const Gpu& gpu, const std::string& image, const char* entry) : can_start_early_(can_start_early(gpu)) {
  const Current current(gpu);
  const BesideCapture beside_capture;
  CUmodule loaded = nullptr;
  check(api().load_module(&loaded, image.c_str()), "load a kernel");
  module_ = owned(gpu, loaded, api().unload_module);
  check(api().module_function(&function_, loaded, entry), fmt::format("find the kernel '{}'", entry));
}

void Kernel::launch(const LaunchShape& shape, std::span<void*> arguments, Stream stream) const {
  CUlaunchAttribute early_start{};
  early_start.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early_start.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{.gridDimX = shape.blocks[0],
                              .gridDimY = shape.blocks[1],
                              .gridDimZ = 1,
                              .blockDimX = shape.threads[0],
                              .blockDimY = shape.threads[1],
                              .blockDimZ = 1,
                              .sharedMemBytes = shape.shared_bytes,
                              .hStream = stream,
                              .attrs = &early_start,
                              .numAttrs = shape.early_start && can_start_early_ ? 1U : 0U};
  check(api().launch(&config, function_, arguments.data(), nullptr), "launch a kernel");
}

}  // namespace framelane::cuda
