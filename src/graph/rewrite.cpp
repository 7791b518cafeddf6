#include "graph/rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace framelane::graph {
namespace {

/// The buffers that a stage names, so that they can be renumbered.
std::vector<BufferId*> buffers_of(Stage& stage) {
  if (auto* load = std::get_if<Load>(&stage.work)) return {&load->buffer};
  if (auto* store = std::get_if<Store>(&stage.work)) return {&store->buffer};
  if (auto* reduce = std::get_if<Reduce>(&stage.work)) return {&reduce->buffer};
  if (stage.fetches<Flood>() != nullptr) return {&std::get<Flood>(std::get<Fetch>(stage.work).how).scratch};
  if (auto* stencil = std::get_if<Stencil>(&stage.work); stencil != nullptr && stencil->measured_params) {
    return {&*stencil->measured_params};
  }
  std::vector<BufferId*> buffers;
  if (auto* custom = std::get_if<Custom>(&stage.work)) {
    for (BufferId& buffer : custom->reads) buffers.push_back(&buffer);
    for (BufferId& buffer : custom->writes) buffers.push_back(&buffer);
  }
  if (auto* call = std::get_if<Call>(&stage.work)) {
    for (BufferId& buffer : call->buffers) buffers.push_back(&buffer);
  }
  return buffers;
}

std::vector<PlaneId*> planes_of(Stage& stage) {
  std::vector<PlaneId*> planes;
  for (PlaneId& plane : stage.inputs) planes.push_back(&plane);
  for (PlaneId& plane : stage.outputs) planes.push_back(&plane);
  return planes;
}

std::vector<bool> needed_stages(const Graph& graph) {
  std::vector<bool> stages(graph.stages.size());
  std::vector<bool> planes(graph.planes.size());
  std::vector<bool> buffers;
  for (const Buffer& buffer : graph.buffers) buffers.push_back(buffer.role == Buffer::Role::output);

  const auto is_needed = [&](const Stage& stage) -> bool {
    if (stage.as<Call>() != nullptr) return true;  // The function may be there only to look.
    if (const auto* store = stage.as<Store>()) return buffers[store->buffer];
    if (const auto* reduce = stage.as<Reduce>()) return buffers[reduce->buffer];
    const auto* custom = stage.as<Custom>();
    if (custom != nullptr && std::ranges::any_of(custom->writes, [&](BufferId id) -> bool { return buffers[id]; }))
      return true;
    return std::ranges::any_of(stage.outputs, [&](PlaneId plane) -> bool { return planes[plane]; });
  };
  // State may be stored later in the graph than it is loaded, which one sweep backwards would miss.
  for (bool grew = true; std::exchange(grew, false);) {
    for (std::size_t index = stages.size(); index-- > 0;) {
      const Stage& stage = graph.stages[index];
      if (stages[index] || !is_needed(stage)) continue;
      stages[index] = grew = true;
      for (const PlaneId plane : stage.inputs) planes[plane] = true;
      if (const auto* load = stage.as<Load>()) {
        buffers[load->buffer + (graph.buffers[load->buffer].role == Buffer::Role::previous ? 1 : 0)] = true;
      } else if (const auto* stencil = stage.as<Stencil>(); stencil != nullptr && stencil->measured_params) {
        buffers[*stencil->measured_params] = true;
      } else if (const auto* custom = stage.as<Custom>()) {
        for (const BufferId buffer : custom->reads) buffers[buffer] = true;
      } else if (const auto* call = stage.as<Call>()) {
        for (const BufferId buffer : call->buffers) buffers[buffer] = true;
      }
    }
  }
  return stages;
}

/// Drops the items that no stage names, and renumbers the others in their order.
template <class Item, class IdsOf>
void drop_unnamed(std::vector<Item>& items, std::vector<Stage>& stages, IdsOf ids_of) {
  std::map<std::size_t, std::vector<std::size_t*>> mentions;
  for (Stage& stage : stages) {
    for (std::size_t* id : ids_of(stage)) mentions[*id].push_back(id);
  }
  std::vector<Item> kept;
  for (const auto& [old_id, ids] : mentions) {
    for (std::size_t* id : ids) *id = kept.size();
    kept.push_back(items[old_id]);
  }
  items = std::move(kept);
}

/// Stages of which each alone reads the one before it, and for which `belong(earlier, later)` holds.
template <class Belong>
std::vector<std::vector<Stage*>> chains(Graph& graph, Belong belong) {
  const std::vector<Stage*> makers = private_makers(graph);
  std::vector<std::vector<Stage*>> found;
  std::map<const Stage*, std::size_t> chain_ending_in;
  for (Stage& stage : graph.stages) {
    Stage* before = stage.inputs.size() == 1 ? makers[stage.inputs[0]] : nullptr;
    if (before == nullptr || !belong(*before, stage)) continue;
    const auto [end, is_new] = chain_ending_in.try_emplace(before, found.size());
    if (is_new) found.push_back({before});
    found[end->second].push_back(&stage);
    chain_ending_in[&stage] = end->second;
  }
  return found;
}

void note_merge(Graph& graph, const std::vector<Stage*>& chain, std::string_view result) {
  const std::size_t first = chain.front()->step;
  const std::size_t last = chain.back()->step;
  const std::string& text = graph.steps[first];
  note(graph, first == last ? fmt::format("parts of '{}' are one {}", text, result)
                            : fmt::format("from '{}' to '{}' is one {}", text, graph.steps[last], result));
}

/// Folds of one extreme commute and their reaches add up, so any run of them is one rectangle.
void merge_folds(Graph& graph) {
  const auto same_extreme = [](const Stage& a, const Stage& b) {
    return a.as<Fold>() != nullptr && b.as<Fold>() != nullptr && a.as<Fold>()->extreme == b.as<Fold>()->extreme;
  };
  for (const std::vector<Stage*>& chain : chains(graph, same_extreme)) {
    const Extreme extreme = chain.front()->as<Fold>()->extreme;
    Fold down{extreme, Axis::down};
    Fold across{extreme, Axis::across};
    for (const Stage* stage : chain) {
      const Fold& fold = *stage->as<Fold>();
      Fold& total = fold.axis == Axis::down ? down : across;
      total.before += fold.before;
      total.after += fold.after;
    }
    const auto length = [](const Fold& fold) { return fold.before + 1 + fold.after; };
    std::vector<Fold> folds{down, across};
    std::erase_if(folds, [&](const Fold& fold) { return length(fold) == 1; });
    if (folds.size() == chain.size()) continue;

    note_merge(
        graph, chain,
        fmt::format("{}x{} {}", length(across), length(down), extreme == Extreme::minimum ? "erosion" : "dilation"));
    const auto kept = std::span(chain).last(folds.size());
    kept.front()->inputs = chain.front()->inputs;
    for (std::size_t index = 0; index < folds.size(); ++index) {
      kept[index]->work = folds[index];
      kept[index]->step = chain.back()->step;
    }
  }
}

void merge_lookups(Graph& graph) {
  using Table = std::shared_ptr<const std::vector<int>>;
  const auto is_lookup = [](const Stage& stage) {
    return stage.as<Stencil>() != nullptr && stage.as<Stencil>()->name == kernels::Lookup::name;
  };
  // The channels of a picture share their tables, and so should share the merged one.
  std::map<std::vector<Table>, Table> merged;
  for (const std::vector<Stage*>&chain :
       chains(graph, [&](const Stage&a, const Stage&b) { return is_lookup(a) && is_lookup(b); })) {
    std::vector<Table> tables;
    for (const Stage* stage : chain) tables.push_back(stage->as<Stencil>()->table);
    Table& table = merged[tables];
    if (!table) {
      std::vector<int> entries = *tables.front();
      for (const Table& next : std::span(tables).subspan(1)) {
        for (int& entry : entries) entry = (*next)[entry];
      }
      table = std::make_shared<const std::vector<int>>(std::move(entries));
    }
    note_merge(graph, chain, "table");
    std::get<Stencil>(chain.back()->work).table = table;
    chain.back()->inputs = chain.front()->inputs;
  }
}

}  // namespace

std::vector<Stage*> private_makers(Graph& graph) {
  std::vector<int> readers(graph.planes.size());
  for (const Stage& stage : graph.stages) {
    for (const PlaneId plane : stage.inputs) ++readers[plane];
  }
  std::vector<Stage*> makers(graph.planes.size());
  for (Stage& stage : graph.stages) {
    for (const PlaneId plane : stage.outputs) makers[plane] = readers[plane] == 1 ? &stage : nullptr;
  }
  return makers;
}

void note(Graph& graph, std::string sentence) {
  if (std::ranges::count(graph.rewrites, sentence) == 0) graph.rewrites.push_back(std::move(sentence));
}

void prune(Graph& graph) {
  const std::vector<bool> needed = needed_stages(graph);
  std::vector<Stage> stages;
  for (std::size_t index = 0; index < needed.size(); ++index) {
    if (needed[index]) stages.push_back(std::move(graph.stages[index]));
  }
  graph.stages = std::move(stages);
  drop_unnamed(graph.planes, graph.stages, planes_of);
  drop_unnamed(graph.buffers, graph.stages, buffers_of);
}

void rewrite(Graph& graph) {
  prune(graph);  // A reader that nothing needs must not stand in the way of a merge.
  merge_folds(graph);
  merge_lookups(graph);
  prune(graph);
}

}  // namespace framelane::graph
