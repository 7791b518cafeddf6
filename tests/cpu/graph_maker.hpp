#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "graph/graph.hpp"

namespace framelane::test {

/// Builds graphs stage by stage, with seeded choices for whatever a test leaves open. It reaches shapes that no step
/// makes, since an executor must run every graph.
class GraphMaker {
 public:
  using Planes = std::vector<graph::PlaneId>;

  explicit GraphMaker(std::uint32_t seed) : random_(seed) {}

  /// How many there are in `kernels::Stencils`.
  static int stencil_count();

  Planes load(const graph::Plane& plane, int channels = 1);
  void store(const Planes& planes);
  graph::PlaneId fill(const graph::Plane& plane);
  /// Stencil number `index`, on `input` and others like it. Returns nothing if it cannot take these planes.
  Planes stencil(int index, graph::PlaneId input, graph::Depth to);
  graph::PlaneId fold(graph::PlaneId input, const graph::Fold& fold);
  /// `tap_counts` is how many there are across and down, where the input has that many.
  graph::PlaneId gather(graph::PlaneId input, Size to, Size tap_counts, bool fine = false);
  graph::PlaneId threshold(graph::PlaneId input, int level);
  /// A threshold at the level that a reduction finds.
  graph::PlaneId split_at_level(graph::PlaneId input);
  /// Any stage, on any plane so far.
  void add_any();

  /// Stores every plane that nothing reads.
  [[nodiscard]] graph::Graph finish();

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  graph::Depth any_depth() { return between(0, 1) == 0 ? graph::Depth::byte : graph::Depth::word; }

 private:
  graph::BufferId add_buffer(graph::Buffer::Role role, const graph::Plane& plane, int channels);
  Planes add(graph::Stage::Work work, Planes inputs, const graph::Plane& output, int outputs);
  Planes with_others_like(graph::PlaneId plane, int count);
  std::shared_ptr<const graph::Taps> taps(int from, int to, int count, int weight_bits);

  std::mt19937 random_;
  graph::Graph graph_;
};

}  // namespace framelane::test
