#include <algorithm>
#include <map>

#include "backend/cuda/executor.hpp"
#include "backend/cuda/geometry.hpp"

namespace framelane::cuda {
namespace {

/// On each side. A longer fold would spend most of a block on its halo.
constexpr int longest_reach = 16;

/// A fold is exactly a chain of shorter ones. Long folds of one plane share the start of theirs.
void split_long_folds(graph::Graph& graph) {
  std::vector<graph::Stage> stages;
  std::map<std::tuple<graph::PlaneId, graph::Extreme, graph::Axis, int, int>, graph::PlaneId> pieces;
  for (graph::Stage& stage : graph.stages) {
    auto* rest = std::get_if<graph::Fold>(&stage.work);
    while (rest != nullptr && std::max(rest->before, rest->after) > longest_reach) {
      const graph::Fold piece{rest->extreme, rest->axis, std::min(rest->before, longest_reach),
                              std::min(rest->after, longest_reach)};
      const graph::PlaneId from = stage.inputs.front();
      const auto [known, is_new] =
          pieces.try_emplace({from, piece.extreme, piece.axis, piece.before, piece.after}, graph.planes.size());
      if (is_new) {
        graph.planes.push_back(graph.planes[from]);
        stages.push_back({piece, {from}, {known->second}, stage.step});
      }
      stage.inputs.front() = known->second;
      rest->before -= piece.before;
      rest->after -= piece.after;
    }
    stages.push_back(std::move(stage));
  }
  graph.stages = std::move(stages);
}

/// Each round fetches the result of the one before, and so starts a new kernel.
void split_floods(graph::Graph& graph) {
  std::vector<graph::Stage> stages;
  for (graph::Stage& stage : graph.stages) {
    if (const auto* flood = stage.fetches<graph::Flood>()) {
      for (const auto round : {graph::Flood::Round::plant, graph::Flood::Round::join}) {
        const graph::PlaneId result = graph.planes.size();
        graph.planes.push_back(graph.planes[stage.inputs.front()]);
        stages.push_back({graph::Fetch{graph::Flood{flood->scratch, round}}, stage.inputs, {result}, stage.step});
        stage.inputs = {result};
      }
    }
    stages.push_back(std::move(stage));
  }
  graph.stages = std::move(stages);
}

bool fits(const std::vector<graph::Plane>& planes, const graph::Pass& pass) {
  const auto scheduled = schedule(planes, pass);
  return scheduled && fits_in_a_block(planes, pass, *scheduled);
}

}  // namespace

graph::Plan plan(graph::Graph graph, bool fuse) {
  split_long_folds(graph);
  split_floods(graph);
  return graph::plan(graph, fits, fuse);
}

}  // namespace framelane::cuda
