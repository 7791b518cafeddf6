#include "backend/cpu/interleaved.hpp"

#include <set>

#include "graph/rewrite.hpp"

namespace framelane::cpu {
namespace {

using graph::Stage;

/// A store's input, back to its load. Nothing else reads any of them.
using Chain = std::vector<Stage*>;

/// Whether each of its pixels follows from a single one.
bool is_pointwise(const Stage& stage) {
  if (const auto* gather = stage.as<graph::Gather>()) return gather->across->count == 1 && gather->down->count == 1;
  const auto* stencil = stage.as<graph::Stencil>();
  if (stencil == nullptr || stencil->measured_params) return false;
  const graph::Footprint& footprint = stencil->footprint;
  return footprint.inputs == 1 && footprint.outputs == 1 && footprint.border == graph::Border::none &&
         !footprint.sees_column_parity() && footprint.down == graph::Rate::same;
}

Chain chain_to(graph::PlaneId plane, const std::vector<Stage*>& makers) {
  Chain chain;
  for (Stage* stage = makers[plane]; stage != nullptr; stage = makers[stage->inputs.front()]) {
    chain.push_back(stage);
    if (stage->as<graph::Load>() != nullptr) return chain;
    if (!is_pointwise(*stage)) break;
  }
  return {};
}

/// Whether `own` does for channel `index` of `count` what `first` does for channel 0.
bool mirrors(const graph::Graph& graph, const Stage& first, const Stage& own, int index, int count) {
  if (first.work.index() != own.work.index()) return false;
  if (graph.planes[first.outputs.front()] != graph.planes[own.outputs.front()]) return false;
  if (const auto* load = own.as<graph::Load>()) {
    return load->buffer == first.as<graph::Load>()->buffer && load->offset == index && load->step == count;
  }
  if (const auto* gather = own.as<graph::Gather>()) {
    return gather->across == first.as<graph::Gather>()->across && gather->down == first.as<graph::Gather>()->down;
  }
  const graph::Stencil& a = *first.as<graph::Stencil>();
  const graph::Stencil& b = *own.as<graph::Stencil>();
  return a.name == b.name && a.params == b.params && a.first_params == b.first_params && a.table == b.table;
}

std::shared_ptr<const graph::Taps> for_channels(const graph::Taps& taps, int count) {
  auto wider = std::make_shared<graph::Taps>();
  for (const int first : taps.first) {
    for (int channel = 0; channel < count; ++channel) wider->first.push_back(first * count + channel);
  }
  wider->weights.assign(wider->first.size(), taps.weights.front());
  return wider;
}

}  // namespace

void keep_interleaved(graph::Graph& graph) {
  const std::vector<Stage*> makers = graph::private_makers(graph);
  std::set<graph::PlaneId> dropped;
  for (Stage& store : graph.stages) {
    const auto count = static_cast<int>(store.inputs.size());
    if (store.as<graph::Store>() == nullptr || count == 1) continue;
    std::vector<Chain> chains;
    bool alike = true;
    for (int i = 0; i < count && alike; ++i) {
      const Chain& chain = chains.emplace_back(chain_to(store.inputs[i], makers));
      alike = !chain.empty() && std::ranges::equal(chains.front(), chain, [&](const Stage* first, const Stage* own) {
        return mirrors(graph, *first, *own, i, count);
      });
    }
    if (!alike) continue;
    for (Stage* stage : chains.front()) {
      graph.planes[stage->outputs.front()].size.width *= count;
      if (auto* gather = std::get_if<graph::Gather>(&stage->work))
        gather->across = for_channels(*gather->across, count);
    }
    std::get<graph::Load>(chains.front().back()->work).step = 1;
    store.inputs.resize(1);
    for (const Chain& chain : std::span(chains).subspan(1)) {
      for (const Stage* stage : chain) dropped.insert(stage->outputs.front());
    }
  }
  std::erase_if(graph.stages,
                [&](const Stage& stage) { return !stage.outputs.empty() && dropped.contains(stage.outputs.front()); });
}

}  // namespace framelane::cpu
