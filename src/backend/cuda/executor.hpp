#pragma once

#include <memory>

#include "backend/cuda/driver.hpp"
#include "backend/executor.hpp"
#include "graph/plan.hpp"

namespace framelane::cuda {

/// It needs no GPU.
[[nodiscard]] graph::Plan plan(graph::Graph graph, bool fuse);

/// The GPU must be current whenever the executor runs. Buffers that are not the caller's must be padded as a Frame is.
[[nodiscard]] std::unique_ptr<Executor> make_executor(graph::Plan plan, const Gpu& gpu);

}  // namespace framelane::cuda
