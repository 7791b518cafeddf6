// A CUDA driver whose memory is the host's and whose kernels do nothing. It notes each call that orders work.

#include <cuda.h>
#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>

namespace {

std::string calls;

std::atomic<int> frees = 0;

CUresult note(const char* call) {
  calls += fmt::format("{};", call);
  return CUDA_SUCCESS;
}

CUresult note(const char* call, CUstream stream) {
  return note(fmt::format("{} {}", call, reinterpret_cast<std::intptr_t>(stream)).c_str());
}

template <class Value>
CUresult answer(Value* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

CUresult attribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  return answer(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 9);
}

CUresult describe_address(unsigned /*count*/, CUpointer_attribute* /*which*/, void** values, CUdeviceptr /*address*/) {
  *static_cast<unsigned*>(values[0]) = CU_MEMORYTYPE_DEVICE;
  return answer(static_cast<int*>(values[1]), 0);
}

CUresult copy(void* to, const void* from, std::size_t bytes, CUstream /*stream*/) {
  std::memcpy(to, from, bytes);
  return CUDA_SUCCESS;
}

template <class Function>
void* address_of(Function function) {
  return reinterpret_cast<void*>(+function);
}

const std::map<std::string, void*> functions{
    {"cuDeviceGetCount", address_of([](int* count) { return answer(count, 1); })},
    {"cuDeviceGetAttribute", address_of(attribute)},
    {"cuDriverGetVersion", address_of([](int* version) { return answer(version, 13000); })},
    {"cuPointerGetAttributes", address_of(describe_address)},
    {"cuMemAlloc", address_of([](void** memory, std::size_t bytes) { return answer(memory, std::calloc(bytes, 1)); })},
    {"cuMemFree", address_of([] { return ++frees, CUDA_SUCCESS; })},
    {"cuMemcpyAsync", address_of(copy)},
    {"cuLaunchKernelEx", address_of([](const CUlaunchConfig* launch) { return note("launch", launch->hStream); })},
    {"cuEventRecord", address_of([](CUevent, CUstream stream) { return note("record", stream); })},
    {"cuStreamWaitEvent", address_of([](CUstream stream) { return note("hold", stream); })},
    {"cuEventSynchronize", address_of([] { return note("wait"); })},
    {"cuCtxSynchronize", address_of([] { return note("wait for all"); })}};

}  // namespace

extern "C" CUresult cuGetProcAddress(const char* symbol, void** pfn, int /*version*/, cuuint64_t /*flags*/,
                                     CUdriverProcAddressQueryResult* /*outcome*/) {
  const auto found = functions.find(symbol);
  return answer(pfn, found != functions.end() ? found->second : address_of([] { return CUDA_SUCCESS; }));
}

extern "C" int count_frees() { return frees; }

/// Those since it was last asked.
extern "C" const char* take_calls() {
  static std::string taken;
  taken = std::exchange(calls, {});
  return taken.c_str();
}
