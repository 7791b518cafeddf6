#pragma once

#include "graph/graph.hpp"

namespace framelane::graph {

/// Removes the stages that no output depends on, with the state that only they kept.
void prune(Graph& graph);

/// Merges stages where that changes no byte of any output, notes each merge in `graph.rewrites`, and prunes.
void rewrite(Graph& graph);

}  // namespace framelane::graph
