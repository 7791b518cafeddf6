#pragma once

#include <nppdefs.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "rig.hpp"

namespace framelane::bench {

/// Throws an Error with CUDA's message, unless the status is success.
void check(cudaError_t status);

[[nodiscard]] std::shared_ptr<std::uint8_t> allocate_on_gpu(std::size_t bytes);

/// `sample` is a host frame like the inputs.
[[nodiscard]] std::vector<Way> npp_ways(const Case& job, const View& sample, const NppStreamContext& context);

}  // namespace framelane::bench
