#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/executor.hpp"
#include "graph/plan.hpp"

namespace framelane::analysis {

using MakeExecutor = std::function<std::unique_ptr<Executor>(graph::Plan)>;

/// Runs a plan's custom passes itself, and has `make` provide executors for those in between, and one for each
/// call. Zero threads means one for each core.
[[nodiscard]] std::unique_ptr<Executor> make_executor(graph::Plan plan, Device device, int threads,
                                                      const MakeExecutor& make);

/// The kernels that a pass launches on any frame but the first.
[[nodiscard]] int kernel_count(const graph::Pass& pass);
/// What a GPU compiles for a custom pass.
[[nodiscard]] std::string source_of(const graph::Pass& pass);

}  // namespace framelane::analysis
