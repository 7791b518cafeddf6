#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/executor.hpp"
#include "graph/plan.hpp"

namespace framelane::test {

/// Whether the source tree and the compiler that built the tests are on this machine.
[[nodiscard]] bool can_run_kernels_on_host();

/// Runs the kernels of a GPU plan on host memory, and shows each one's source to `inspect`.
/// Every frame must come with the first one's alignment.
[[nodiscard]] std::unique_ptr<Executor> make_host_executor(graph::Plan plan,
                                                           std::function<void(const std::string&)> inspect);

}  // namespace framelane::test
