#pragma once

#include "graph/graph.hpp"

namespace framelane::cpu {

/// Where every channel of a buffer goes to another through the same functions of single pixels, takes the rows as one
/// wider plane. That saves splitting and merging them, which costs more than most such functions.
void keep_interleaved(graph::Graph& graph);

}  // namespace framelane::cpu
