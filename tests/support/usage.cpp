#include "support/usage.hpp"

#include <malloc.h>

#include <filesystem>

#include "backend/cuda/driver_api.hpp"

namespace framelane::test {

Usage Usage::now(Device device) {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  const struct mallinfo2 heap = mallinfo2();
  Usage usage{.heap = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd),
              .descriptors = entries("/proc/self/fd"),
              .threads = entries("/proc/self/task")};
  if (device.kind == Device::Kind::cuda) {
    const cuda::Current current(cuda::Gpu::get(device.index));
    std::size_t free = 0;
    std::size_t total = 0;
    cuda::check(cuda::api().memory_info(&free, &total), "measure memory");
    usage.gpu = static_cast<std::int64_t>(total - free);
  }
  return usage;
}

testing::AssertionResult is_flat(const Usage& before, const Usage& after) {
  const Usage more{after.heap - before.heap, after.gpu - before.gpu, after.descriptors - before.descriptors,
                   after.threads - before.threads};
  // A pipeline's worker starts when it is first needed.
  const bool flat = more.heap < 500'000 && more.gpu < 4'000'000 && more.descriptors == 0 && more.threads <= 1;
  return testing::AssertionResult(flat) << more.heap << " more bytes of heap, " << more.gpu << " of the GPU, "
                                        << more.descriptors << " descriptors and " << more.threads << " threads";
}

}  // namespace framelane::test
