#include "ops/builder.hpp"

#include <fmt/format.h>

#include "framelane/error.hpp"
#include "graph/rewrite.hpp"

namespace framelane::ops {

void Builder::begin_step(std::string text) {
  step_ = graph_.steps.size();
  graph_.steps.push_back(std::move(text));
}

void Builder::note_rewrite(std::string sentence) { graph::note(graph_, std::move(sentence)); }

std::optional<int> Builder::constant(PlaneId id) const {
  const auto* fill = maker(id).as<graph::Fill>();
  return fill == nullptr ? std::nullopt : std::optional(fill->value);
}

graph::BufferId Builder::add_buffer(const graph::Buffer& buffer) {
  graph_.buffers.push_back(buffer);
  return graph_.buffers.size() - 1;
}

Planes Builder::add(graph::Stage::Work work, Planes inputs, graph::Plane output, int count) {
  if (graph_.stages.size() == most_stages) {
    throw UsageError(fmt::format("the pipeline is past the limit of {} operations on each pixel", most_stages));
  }
  Planes outputs;
  for (int i = 0; i < count; ++i) {
    outputs.push_back(graph_.planes.size());
    graph_.planes.push_back(output);
    makers_.push_back(graph_.stages.size());
  }
  graph_.stages.push_back({std::move(work), std::move(inputs), outputs, step_});
  return outputs;
}

PlaneId Builder::make(graph::Stage::Work work, Planes inputs, graph::Plane output) {
  return add(std::move(work), std::move(inputs), output, 1).front();
}

PlaneId Builder::make(graph::Stage::Work work, const Planes& inputs) {
  return make(std::move(work), inputs, plane(inputs.front()));
}

PlaneId Builder::fetch(graph::Fetch::How how, PlaneId input, graph::Plane output) {
  // The planner never stores a constant, but it does store what is computed from one.
  if (constant(input)) input = make(graph::Stencil::of<kernels::Maximum>(), {input, input});
  return make(graph::Fetch{std::move(how)}, {input}, output);
}

PlaneId Builder::apart(PlaneId id) {
  const auto* load = maker(id).as<graph::Load>();
  const bool is_apart = load != nullptr ? load->step == 1 && load->offset == 0 : !constant(id);
  return is_apart ? id : make(graph::Stencil::of<kernels::Maximum>(), {id, id});
}

void Builder::write(graph::Stage::Work work, Planes inputs) { add(std::move(work), std::move(inputs), {}, 0); }

PlaneId Builder::previous(PlaneId id) {
  const graph::Plane kept = plane(id);
  const PlaneShape shape{static_cast<std::size_t>(kept.size.width) * bytes_of(kept.depth), kept.size.height};
  const graph::BufferId before = add_buffer({graph::Buffer::Role::previous, shape});
  write(graph::Store{add_buffer({graph::Buffer::Role::next, shape})}, {id});
  return make(graph::Load{before}, {}, kept);
}

graph::Graph Builder::finish() && {
  graph::prune(graph_);
  return std::move(graph_);
}

}  // namespace framelane::ops
