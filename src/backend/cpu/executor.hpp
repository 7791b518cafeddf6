#pragma once

#include <memory>

#include "backend/executor.hpp"
#include "graph/plan.hpp"

namespace framelane::cpu {

[[nodiscard]] graph::Plan plan(graph::Graph graph, bool fuse);

/// Zero threads means one for each core.
[[nodiscard]] std::unique_ptr<Executor> make_executor(const graph::Plan& plan, int threads);

}  // namespace framelane::cpu
