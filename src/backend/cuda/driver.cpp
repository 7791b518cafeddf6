#include "backend/cuda/driver.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>
#include <mutex>

#include "backend/cuda/driver_api.hpp"
#include "backend/process.hpp"
#include "framelane/error.hpp"

namespace framelane::cuda {
namespace {

[[noreturn]] void refuse_forked_child() {
  throw Error(
      "CUDA cannot be used in a process that was forked after CUDA had started; use the CPU there, or start the "
      "process with spawn (for a DataLoader, multiprocessing_context=\"spawn\")");
}

/// The first call must come once CUDA has started.
void refuse_if_forked() {
  static const Birthplace cuda;
  if (!cuda.is_here()) refuse_forked_child();
}

int count_gpus() {
  const CUresult status = api().init(0);
  if (status == CUDA_ERROR_NOT_INITIALIZED) refuse_forked_child();  // Another library had started it.
  check(status, "start");
  int count = 0;
  check(api().device_count(&count), "count the GPUs");
  return count;
}

Gpu open_gpu(int index) {
  const std::string action = fmt::format("open cuda:{}", index);
  CUdevice device = 0;
  check(api().device(&device, index), action);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(api().device_attribute(&value, which, device), action);
    return value;
  };
  std::array<char, 256> name{};
  check(api().device_name(name.data(), name.size(), device), action);

  Gpu gpu{.index = index,
          .name = name.data(),
          .architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
  gpu.driver_version = driver_version();
  const BesideCapture beside_capture;
  check(api().retain_primary_context(&gpu.context, device), action);
  return gpu;
}

}  // namespace

int gpu_count() {
  static const int count = count_gpus();
  refuse_if_forked();
  return count;
}

int driver_version() {
  int version = 0;
  check(api().driver_version(&version), "tell its version");
  return version;
}

const Gpu& Gpu::get(int index) {
  if (index < 0 || index >= gpu_count()) {
    throw Error(fmt::format("there is no cuda:{}; the last GPU is cuda:{}", index, gpu_count() - 1));
  }
  static std::mutex mutex;
  // Never destroyed, because the caller's static objects may refer to a Gpu until the very end.
  static auto& opened = *new std::map<int, Gpu>;

  const std::scoped_lock lock(mutex);
  if (const auto found = opened.find(index); found != opened.end()) return found->second;
  return opened.emplace(index, open_gpu(index)).first->second;
}

const Gpu& Gpu::holding(const void* address) {
  const int count = gpu_count();
  unsigned memory_type = 0;
  int index = -1;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 2> values{&memory_type, &index};
  const CUresult status =
      api().pointer_attributes(attributes.size(), attributes.data(), values.data(), unified_address(address));
  // An address that CUDA does not know has no memory type, or no context.
  if (status != CUDA_ERROR_INVALID_CONTEXT) check(status, "look up an address");
  if (memory_type != CU_MEMORYTYPE_DEVICE || index < 0 || index >= count) {
    throw UsageError(fmt::format("a view says that it is in device memory, but no GPU holds the address {}", address));
  }
  return get(index);
}

void Gpu::synchronise() const {
  const Current current(*this);
  check(api().synchronise_context(), "finish the GPU's work");
}

std::string Gpu::pci_address() const {
  CUdevice device = 0;
  std::array<char, 32> text{};
  check(api().device(&device, index), "find a GPU");
  check(api().pci_address(text.data(), text.size(), device), "find a GPU's address");
  std::string address = text.data();
  for (char& c : address) c = static_cast<char>(std::tolower(c));
  return address;
}

Current::Current(const Gpu& gpu) {
  refuse_if_forked();
  check(api().push_context(gpu.context), "make a GPU current");
}

Current::~Current() {
  CUcontext popped = nullptr;
  api().pop_context(&popped);
}

void synchronise(Stream stream) {
  const BesideCapture beside_capture;
  check(api().synchronise_stream(stream), "finish a stream's work");
}

std::shared_ptr<CUstream_st> make_stream(const Gpu& gpu) {
  const Current current(gpu);
  const BesideCapture beside_capture;
  CUstream stream = nullptr;
  check(api().create_stream(&stream, CU_STREAM_NON_BLOCKING), "create a stream");
  return owned(gpu, stream, api().destroy_stream);
}

Event::Event(const Gpu& gpu, Waiting waiting)
    : Event(gpu, CU_EVENT_DISABLE_TIMING | (waiting == Waiting::sleeps ? CU_EVENT_BLOCKING_SYNC : CU_EVENT_DEFAULT)) {}

Event Event::timed(const Gpu& gpu) { return {gpu, CU_EVENT_DEFAULT}; }

Event::Event(const Gpu& gpu, unsigned flags) {
  const Current current(gpu);
  const BesideCapture beside_capture;
  CUevent event = nullptr;
  check(api().create_event(&event, flags), "create an event");
  event_ = owned(gpu, event, api().destroy_event);
}

void Event::record(Stream stream) { check(api().record_event(event_.get(), stream), "record an event"); }

void Event::hold(Stream stream) const {
  check(api().hold_stream(stream, event_.get(), CU_EVENT_WAIT_DEFAULT), "make a stream wait for an event");
}

void Event::wait() const {
  const BesideCapture beside_capture;
  check(api().synchronise_event(event_.get()), "finish the work before an event");
}

std::chrono::duration<double> Event::since(const Event& earlier) const {
  const BesideCapture beside_capture;
  float milliseconds = 0;
  check(api().time_between(&milliseconds, earlier.event_.get(), event_.get()), "time the work between two events");
  return std::chrono::duration<double, std::milli>(milliseconds);
}

}  // namespace framelane::cuda
