#pragma once

#include <cudaTypedefs.h>

#include <memory>
#include <string_view>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/shared_library.hpp"

/// What the files that implement driver.hpp share.
namespace framelane::cuda {

/// A function of the driver as CUDA 12.0 defines it, whichever header and driver are installed. Hold it as the newest
/// `PFN_…_vNNNN` type whose number is at most 12000.
[[nodiscard]] Symbol driver_function(const char* name);

struct DriverApi {
  PFN_cuInit_v2000 init = driver_function("cuInit");
  PFN_cuDriverGetVersion_v2020 driver_version = driver_function("cuDriverGetVersion");
  PFN_cuGetErrorName_v6000 error_name = driver_function("cuGetErrorName");
  PFN_cuGetErrorString_v6000 error_string = driver_function("cuGetErrorString");

  PFN_cuDeviceGetCount_v2000 device_count = driver_function("cuDeviceGetCount");
  PFN_cuDeviceGet_v2000 device = driver_function("cuDeviceGet");
  PFN_cuDeviceGetName_v2000 device_name = driver_function("cuDeviceGetName");
  PFN_cuDeviceGetAttribute_v2000 device_attribute = driver_function("cuDeviceGetAttribute");
  PFN_cuDeviceGetPCIBusId_v4010 pci_address = driver_function("cuDeviceGetPCIBusId");
  PFN_cuDevicePrimaryCtxRetain_v7000 retain_primary_context = driver_function("cuDevicePrimaryCtxRetain");
  PFN_cuCtxPushCurrent_v4000 push_context = driver_function("cuCtxPushCurrent");
  PFN_cuCtxPopCurrent_v4000 pop_context = driver_function("cuCtxPopCurrent");
  PFN_cuCtxSynchronize_v2000 synchronise_context = driver_function("cuCtxSynchronize");
  PFN_cuThreadExchangeStreamCaptureMode_v10010 exchange_capture_mode =
      driver_function("cuThreadExchangeStreamCaptureMode");

  PFN_cuMemAlloc_v3020 allocate_device = driver_function("cuMemAlloc");
  PFN_cuMemFree_v3020 free_device = driver_function("cuMemFree");
  PFN_cuMemHostAlloc_v2020 allocate_pinned = driver_function("cuMemHostAlloc");
  PFN_cuMemFreeHost_v2000 free_pinned = driver_function("cuMemFreeHost");
  PFN_cuMemGetInfo_v3020 memory_info = driver_function("cuMemGetInfo");
  PFN_cuPointerGetAttributes_v7000 pointer_attributes = driver_function("cuPointerGetAttributes");
  PFN_cuMemcpyAsync_v4000 copy = driver_function("cuMemcpyAsync");
  PFN_cuMemcpy2DAsync_v3020 copy_2d = driver_function("cuMemcpy2DAsync");
  PFN_cuMemsetD8Async_v3020 fill = driver_function("cuMemsetD8Async");

  PFN_cuStreamCreate_v2000 create_stream = driver_function("cuStreamCreate");
  PFN_cuStreamDestroy_v4000 destroy_stream = driver_function("cuStreamDestroy");
  PFN_cuStreamSynchronize_v2000 synchronise_stream = driver_function("cuStreamSynchronize");
  PFN_cuStreamWaitEvent_v3020 hold_stream = driver_function("cuStreamWaitEvent");
  PFN_cuEventCreate_v2000 create_event = driver_function("cuEventCreate");
  PFN_cuEventDestroy_v4000 destroy_event = driver_function("cuEventDestroy");
  PFN_cuEventRecord_v2000 record_event = driver_function("cuEventRecord");
  PFN_cuEventSynchronize_v2000 synchronise_event = driver_function("cuEventSynchronize");
  PFN_cuEventElapsedTime_v2000 time_between = driver_function("cuEventElapsedTime");

  PFN_cuStreamBeginCapture_v10010 begin_capture = driver_function("cuStreamBeginCapture");
  PFN_cuStreamEndCapture_v10000 end_capture = driver_function("cuStreamEndCapture");
  PFN_cuGraphDestroy_v10000 destroy_graph = driver_function("cuGraphDestroy");
  PFN_cuGraphInstantiateWithFlags_v11040 instantiate_graph = driver_function("cuGraphInstantiateWithFlags");
  PFN_cuGraphExecDestroy_v10000 destroy_graph_instance = driver_function("cuGraphExecDestroy");
  PFN_cuGraphLaunch_v10000 launch_graph = driver_function("cuGraphLaunch");

  PFN_cuModuleLoadData_v2000 load_module = driver_function("cuModuleLoadData");
  PFN_cuModuleUnload_v2000 unload_module = driver_function("cuModuleUnload");
  PFN_cuModuleGetFunction_v2000 module_function = driver_function("cuModuleGetFunction");
  PFN_cuLaunchKernelEx_v11060 launch = driver_function("cuLaunchKernelEx");
};

/// Loads the driver on first use. `Gpu::get` is what starts it.
[[nodiscard]] const DriverApi& api();

/// Throws an Error that reads "CUDA could not <action>: <cause>".
[[noreturn]] void fail(CUresult status, std::string_view action);

inline void check(CUresult status, std::string_view action) {
  if (status != CUDA_SUCCESS) fail(status, action);
}

/// Lets this thread allocate, free, load and wait while a stream is being captured as a graph. By default such a call
/// fails and ruins the capture, even one that an unrelated thread is making.
class BesideCapture {
 public:
  BesideCapture() { api().exchange_capture_mode(&mode_); }
  BesideCapture(const BesideCapture&) = delete;
  BesideCapture& operator=(const BesideCapture&) = delete;
  ~BesideCapture() { api().exchange_capture_mode(&mode_); }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Owns something of a GPU's, which any thread may then release. Releasing fails only once the driver is shutting down
/// or the context is lost, and then there is nothing left to release.
template <class Resource, class Release>
std::shared_ptr<Resource> owned(const Gpu& gpu, Resource* resource, Release release) {
  return {resource, [context = gpu.context, release](Resource* released) {
            if (api().push_context(context) != CUDA_SUCCESS) return;
            const BesideCapture beside_capture;
            release(released);
            CUcontext popped = nullptr;
            api().pop_context(&popped);
          }};
}

inline CUdeviceptr unified_address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace framelane::cuda
