#pragma once

#include <functional>
#include <vector>

#include "graph/graph.hpp"

namespace framelane::graph {

/// Stages that run together, so that only their loads and stores touch memory. Every plane that one of them reads
/// is made by an earlier one.
using Pass = std::vector<Stage>;

struct Plan {
  std::vector<Plane> planes;
  std::vector<Buffer> buffers;
  std::vector<Pass> passes;
};

/// The load that gives a stage its first input, or null if the pass computes that.
[[nodiscard]] const Load* load_under(const Pass& pass, const Stage& stage);

/// Null for a pass that is an executor's.
[[nodiscard]] const Stage* custom_stage(const Pass& pass);

/// Null for any other pass than that of a call.
[[nodiscard]] const Call* call_in(const Pass& pass);

/// Whether an executor can run these stages as one pass. It must accept any single stage with its loads and stores.
using Fits = std::function<bool(const std::vector<Plane>&, const Pass&)>;

/// Groups the stages into few passes, or into separate ones for each step if `fuse` is off.
[[nodiscard]] Plan plan(const Graph& graph, const Fits& fits, bool fuse);

}  // namespace framelane::graph
