#pragma once

#include <gtest/gtest.h>

#include <cstdint>

#include "framelane/device.hpp"

namespace framelane::test {

/// What this process holds. Memory is in bytes. A sanitizer has its own heap, and finds leaks by itself.
struct Usage {
  std::int64_t heap = 0;
  std::int64_t gpu = 0;
  std::int64_t descriptors = 0;
  std::int64_t threads = 0;

  [[nodiscard]] static Usage now(Device device);
};

/// Whether no more is held than before, but for what caches and queues may hold at one moment and not at another.
[[nodiscard]] testing::AssertionResult is_flat(const Usage& before, const Usage& after);

}  // namespace framelane::test
