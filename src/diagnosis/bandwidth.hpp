#pragma once

#include "backend/cuda/driver.hpp"

namespace framelane::diagnosis {

/// The bytes that a GPU copies from one kind of memory to another in a second.
[[nodiscard]] double transfer_rate(const cuda::Gpu& gpu, Memory from, Memory to);

}  // namespace framelane::diagnosis
