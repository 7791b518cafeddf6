#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.hpp"

namespace framelane::test {

/// A buffer's rows, without padding.
using BufferBytes = std::vector<std::uint8_t>;

/// Runs a graph as plainly as can be: a whole plane a stage and one pixel at a time, with no vectors, rings or
/// margins. It shares the stencils' arithmetic with the executors, and nothing else.
void interpret(const graph::Graph& graph, std::vector<BufferBytes>& buffers, bool first_frame);

}  // namespace framelane::test
