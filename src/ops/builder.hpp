#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/graph.hpp"

/// The steps of the language: what each declares, and the stages that it lowers to.
namespace framelane::ops {

using graph::Depth;
using graph::PlaneId;
using Planes = std::vector<PlaneId>;

/// Enough for 256 ordinary steps on colour. Only piles of very large ellipses come near it.
inline constexpr std::size_t most_stages = 20'000;

/// Appends stages to a graph, on behalf of one step at a time.
class Builder {
 public:
  void begin_step(std::string text);
  [[nodiscard]] std::size_t step() const { return step_; }
  [[nodiscard]] const std::string& text_of(std::size_t step) const { return graph_.steps[step]; }

  /// Credits the stages that `work` adds to an earlier step.
  template <class Work>
  auto on_behalf_of(std::size_t step, Work work) {
    std::swap(step, step_);
    auto result = work();
    step_ = step;
    return result;
  }

  void note_rewrite(std::string sentence);

  [[nodiscard]] graph::Plane plane(PlaneId id) const { return graph_.planes[id]; }
  /// The value of every pixel, if the plane is a Fill.
  [[nodiscard]] std::optional<int> constant(PlaneId id) const;
  [[nodiscard]] const graph::Stage& maker(PlaneId id) const { return graph_.stages[makers_[id]]; }

  graph::BufferId add_buffer(const graph::Buffer& buffer);
  /// Adds a stage with `count` outputs like `output`.
  Planes add(graph::Stage::Work work, Planes inputs, graph::Plane output, int count);
  /// Adds a stage with one output.
  PlaneId make(graph::Stage::Work work, Planes inputs, graph::Plane output);
  /// Adds a stage with one output that is like its first input.
  PlaneId make(graph::Stage::Work work, const Planes& inputs);
  /// Adds a fetch of a plane, which may be a constant.
  PlaneId fetch(graph::Fetch::How how, PlaneId input, graph::Plane output);
  /// The plane, or a copy if it is a constant or lies among other channels, so that a pass can load it as it is.
  PlaneId apart(PlaneId id);
  /// Adds a stage that only writes a buffer.
  void write(graph::Stage::Work work, Planes inputs);

  /// What the plane held on the frame before.
  PlaneId previous(PlaneId id);

  [[nodiscard]] graph::Graph finish() &&;

 private:
  graph::Graph graph_;
  /// For each plane, the index of the stage that makes it.
  std::vector<std::size_t> makers_;
  std::size_t step_ = 0;
};

/// The result of `change` for each plane. Grey that was made RGB has one plane three times, which is changed once.
template <class Change>
Planes each_plane(const Planes& planes, Change change) {
  Planes results;
  for (std::size_t i = 0; i < planes.size(); ++i) {
    results.push_back(i > 0 && planes[i] == planes[i - 1] ? results.back() : change(planes[i]));
  }
  return results;
}

}  // namespace framelane::ops
