#include "backend/cuda/driver_api.hpp"

#include <fmt/format.h>

#include "framelane/error.hpp"

namespace framelane::cuda {
namespace {

/// Asking for a later version would select functions with other parameters, and shut out older drivers.
constexpr int api_version = 12000;

PFN_cuGetProcAddress_v12000 load_driver() {
  try {
    // The name without a number is a toolkit's stub.
    return SharedLibrary("libcuda.so.1").symbol("cuGetProcAddress_v2");
  } catch (const Error& error) {
    throw Error(fmt::format("no NVIDIA driver of version 525 or later is installed ({})", error.what()));
  }
}

std::string_view consequence(CUresult status) {
  switch (status) {
    case CUDA_ERROR_LAUNCH_TIMEOUT:
      return "; the display's watchdog stopped a kernel, and this process cannot use the GPU again";
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
      return "; an earlier kernel failed, and this process cannot use the GPU again";
    default:
      return "";
  }
}

}  // namespace

Symbol driver_function(const char* name) {
  static const auto look_up = load_driver();
  Symbol symbol;
  CUdriverProcAddressQueryResult outcome{};
  // A missing function is reported as success.
  if (look_up(name, &symbol.address, api_version, CU_GET_PROC_ADDRESS_DEFAULT, &outcome) != CUDA_SUCCESS ||
      symbol.address == nullptr) {
    throw Error(fmt::format("the NVIDIA driver lacks {}", name));
  }
  return symbol;
}

const DriverApi& api() {
  static const DriverApi loaded;
  return loaded;
}

void fail(CUresult status, std::string_view action) {
  const char* name = nullptr;
  const char* cause = nullptr;
  if (api().error_name(status, &name) != CUDA_SUCCESS || api().error_string(status, &cause) != CUDA_SUCCESS) {
    throw Error(fmt::format("CUDA could not {}: error {}", action, static_cast<int>(status)));
  }
  throw Error(fmt::format("CUDA could not {}: {} ({}){}", action, cause, name, consequence(status)));
}

}  // namespace framelane::cuda
