#pragma once

#include <memory>

#include "backend/executor.hpp"
#include "framelane/callback.hpp"
#include "graph/graph.hpp"
#include "language/parser.hpp"

namespace framelane {

/// Throws a UsageError with a caret under any name that is called and has no function.
void check_calls(const language::Script& script, const Callbacks& callbacks);

/// Runs the pass of a call.
[[nodiscard]] std::unique_ptr<Executor> make_caller(const graph::Call& call, const Callbacks& callbacks, Device device);

}  // namespace framelane
