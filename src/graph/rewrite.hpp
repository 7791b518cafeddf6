#pragma once

#include "graph/graph.hpp"

namespace framelane::graph {

/// Adds a sentence to `graph.rewrites`, unless another channel or output has already.
void note(Graph& graph, std::string sentence);

/// Removes the stages that no output depends on, with the planes and buffers that only they used, inputs included.
void prune(Graph& graph);

/// Merges stages where that changes no byte of any output, notes each merge in `graph.rewrites`, and prunes.
void rewrite(Graph& graph);

/// For each plane that exactly one stage reads, the stage that makes it. Only such a plane can be merged away.
[[nodiscard]] std::vector<Stage*> private_makers(Graph& graph);

}  // namespace framelane::graph
