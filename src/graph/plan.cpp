#include "graph/plan.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <stdexcept>

namespace framelane::graph {
namespace {

// These two keep planning linear in the number of stages.
constexpr std::size_t most_stages_in_a_pass = 128;
constexpr int most_misses_in_a_row = 64;

/// Loads and fills cost less to repeat than to store, so every pass that reads one has its own copy.
bool is_repeatable(const Stage& stage) { return stage.as<Load>() != nullptr || stage.as<Fill>() != nullptr; }

class Planner {
 public:
  Planner(const Graph& graph, const Fits& fits, bool fuse)
      : graph_(graph),
        fits_(fits),
        fuse_(fuse),
        plan_{graph.planes, graph.buffers, {}},
        repeatable_(graph.planes.size()),
        readers_left_(graph.planes.size()) {
    for (const Stage& stage : graph.stages) {
      if (is_repeatable(stage)) {
        repeatable_[stage.outputs.front()] = &stage;
      } else {
        waiting_.push_back(&stage);
      }
      for (const PlaneId plane : stage.inputs) ++readers_left_[plane];
    }
  }

  Plan plan() && {
    while (!waiting_.empty()) commit(take_group());
    return std::move(plan_);
  }

 private:
  using Group = std::vector<const Stage*>;

  /// Takes the first waiting stage, and every later one that can join it without passing a call.
  Group take_group() {
    if (waiting_.front()->as<Call>() != nullptr) {
      Group call{waiting_.front()};
      waiting_.pop_front();
      return call;
    }
    Group group;
    int misses = 0;
    auto next = waiting_.begin();
    while (next != waiting_.end() && group.size() < most_stages_in_a_pass && misses < most_misses_in_a_row) {
      if ((*next)->as<Call>() != nullptr) break;
      if (try_to_join(group, **next)) {
        next = waiting_.erase(next);
        misses = 0;
      } else {
        ++next;
        ++misses;
      }
    }
    if (group.empty()) throw std::logic_error("an executor refused a single stage");
    return group;
  }

  bool try_to_join(Group& group, const Stage& stage) const {
    const bool other_step = !group.empty() && stage.step != group.front()->step && stage.as<Store>() == nullptr;
    if ((other_step && !fuse_) || !is_ready(stage, group)) return false;
    if (!group.empty() && (stage.as<Custom>() != nullptr || group.front()->as<Custom>() != nullptr)) return false;
    group.push_back(&stage);
    if (stage.as<Custom>() != nullptr || fits_(graph_.planes, assemble(group))) return true;
    group.pop_back();
    return false;
  }

  [[nodiscard]] bool is_ready(const Stage& stage, const Group& group) const {
    const auto* stencil = stage.as<Stencil>();
    if (stencil != nullptr && stencil->measured_params && !measured_.contains(*stencil->measured_params)) return false;
    const auto is_there = [&](BufferId buffer) {
      return measured_.contains(buffer) || graph_.buffers[buffer].role == Buffer::Role::previous;
    };
    if (const auto* custom = stage.as<Custom>(); custom != nullptr && !std::ranges::all_of(custom->reads, is_there))
      return false;
    return std::ranges::all_of(stage.inputs, [&](PlaneId plane) {
      return repeatable_[plane] != nullptr || stored_.contains(plane) ||
             std::ranges::any_of(group,
                                 [&](const Stage* member) { return std::ranges::count(member->outputs, plane); });
    });
  }

  /// The group's planes that stages outside it still have to read.
  [[nodiscard]] std::vector<PlaneId> leaving(const Group& group) const {
    std::map<PlaneId, int> reads;
    for (const Stage* stage : group) {
      for (const PlaneId plane : stage->inputs) ++reads[plane];
    }
    std::vector<PlaneId> planes;
    for (const Stage* stage : group) {
      std::ranges::copy_if(stage->outputs, std::back_inserter(planes),
                           [&](PlaneId plane) { return readers_left_[plane] > reads[plane]; });
    }
    return planes;
  }

  /// Adds the loads and stores that the group needs. Until it is committed, its stores name no real buffer.
  [[nodiscard]] Pass assemble(const Group& group) const {
    Pass pass;
    std::set<PlaneId> made;
    for (const Stage* stage : group) {
      for (const PlaneId plane : stage->inputs) {
        if (!made.insert(plane).second) continue;
        pass.push_back(repeatable_[plane] != nullptr ? *repeatable_[plane]
                                                     : Stage{Load{stored_.at(plane)}, {}, {plane}, stage->step});
      }
      pass.push_back(*stage);
      made.insert(stage->outputs.begin(), stage->outputs.end());
    }
    for (const PlaneId plane : leaving(group)) {
      const auto buffer = stored_.find(plane);
      pass.push_back({Store{buffer == stored_.end() ? 0 : buffer->second}, {plane}, {}, group.back()->step});
    }
    return pass;
  }

  void commit(const Group& group) {
    for (const PlaneId plane : leaving(group)) stored_[plane] = scratch_for(graph_.planes[plane]);
    plan_.passes.push_back(assemble(group));
    for (const Stage* stage : group) {
      if (const auto* reduce = stage->as<Reduce>()) measured_.insert(reduce->buffer);
      if (const auto* custom = stage->as<Custom>()) measured_.insert(custom->writes.begin(), custom->writes.end());
      for (const PlaneId plane : stage->inputs) {
        if (--readers_left_[plane] == 0 && stored_.contains(plane)) spare_.push_back(stored_.at(plane));
      }
    }
  }

  BufferId scratch_for(const Plane& plane) {
    const PlaneShape shape{static_cast<std::size_t>(plane.size.width) * bytes_of(plane.depth), plane.size.height};
    const auto spare = std::ranges::find(spare_, shape, [&](BufferId buffer) { return plan_.buffers[buffer].shape; });
    if (spare == spare_.end()) {
      plan_.buffers.push_back({Buffer::Role::scratch, shape});
      return plan_.buffers.size() - 1;
    }
    const BufferId buffer = *spare;
    spare_.erase(spare);
    return buffer;
  }

  const Graph& graph_;
  const Fits& fits_;
  bool fuse_;
  Plan plan_;
  std::list<const Stage*> waiting_;
  std::vector<const Stage*> repeatable_;
  std::vector<int> readers_left_;
  std::map<PlaneId, BufferId> stored_;
  std::set<BufferId> measured_;
  std::vector<BufferId> spare_;
};

}  // namespace

const Load* load_under(const Pass& pass, const Stage& stage) {
  const auto makes_input = [&](const Stage& other) { return std::ranges::count(other.outputs, stage.inputs[0]) > 0; };
  return std::ranges::find_if(pass, makes_input)->as<Load>();
}

const Stage* custom_stage(const Pass& pass) {
  const auto found = std::ranges::find_if(pass, [](const Stage& stage) { return stage.as<Custom>() != nullptr; });
  return found == pass.end() ? nullptr : &*found;
}

const Call* call_in(const Pass& pass) { return pass.front().as<Call>(); }

Plan plan(const Graph& graph, const Fits& fits, bool fuse) { return Planner(graph, fits, fuse).plan(); }

}  // namespace framelane::graph
