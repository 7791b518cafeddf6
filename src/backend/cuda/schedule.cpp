#include "backend/cuda/schedule.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "image/layout.hpp"

namespace framelane::cuda {
namespace {

using graph::PlaneId;
using graph::Rate;
using graph::Stage;

// Past these a kernel takes long to compile, and spends more on halos than a trip through memory would cost.
constexpr std::size_t most_stages = 64;
constexpr std::size_t most_phases = 6;
constexpr int most_halo_lanes = 4;

// The rows that a warp may load, or compute from loads, a second time instead of sharing them through a tile.
constexpr int most_reloaded_rows = 4;
constexpr int most_recomputed_rows = 2;

int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
int round_up(int value, int step) { return divide_up(value, step) * step; }

/// A distance in a plane of this scale, as one in the kernel's own.
int unscaled(int distance, int scale) { return scale > 0 ? divide_up(distance, 2) : kernels::scaled(distance, -scale); }

Scale rate_of(const Stage& stage) {
  const auto* stencil = stage.as<graph::Stencil>();
  if (stencil == nullptr) return {};
  return {static_cast<int>(stencil->footprint.across), static_cast<int>(stencil->footprint.down)};
}

/// The scale of one of a stage's inputs against its first.
Scale scale_among_inputs(const Stage& stage, std::size_t input) {
  const auto* encode = stage.as<graph::Encode>();
  if (encode == nullptr || input == 0) return {};
  const Layout& layout = layout_of(encode->format);
  return {layout.half_width ? -1 : 0, layout.half_height ? -1 : 0};
}

std::optional<int> octaves_between(int from, int to) {
  if (to == from) return 0;
  if (to == divide_up(from, 2)) return -1;
  if (from == divide_up(to, 2)) return 1;
  return std::nullopt;
}

class Scheduler {
 public:
  Scheduler(const std::vector<graph::Plane>& planes, const graph::Pass& pass) : planes_(planes), pass_(pass) {
    for (std::size_t i = 0; i < pass.size(); ++i) {
      for (const PlaneId plane : pass[i].outputs) producers_[plane] = i;
      result_.slots.push_back(slot_for(pass[i]));
    }
  }

  std::optional<Schedule> run() && {
    if (pass_.size() > most_stages || !assign_scales() || !normalise_scales()) return std::nullopt;
    mark_direct_values();
    if (std::ranges::any_of(pass_, [](const Stage& stage) { return stage.as<graph::Encode>() != nullptr; })) {
      return fit_to_jpeg() ? std::optional(std::move(result_)) : std::nullopt;
    }
    assign_phases();
    choose_strip_rows();
    add_row_halos();
    add_column_halos();
    if (result_.phases.size() > most_phases || std::max(result_.left_lanes, result_.right_lanes) > most_halo_lanes) {
      return std::nullopt;
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] Slot slot_for(const Stage& stage) const {
    Slot slot;
    slot.tiles.resize(stage.inputs.size());
    if (const auto* fold = stage.as<graph::Fold>()) {
      slot.edge = fold->extreme == graph::Extreme::minimum ? Edge::highest : Edge::lowest;
      slot.reach =
          fold->axis == graph::Axis::across ? Reach{fold->before, fold->after} : Reach{0, 0, fold->before, fold->after};
    } else if (const auto* stencil = stage.as<graph::Stencil>()) {
      const graph::Footprint& footprint = stencil->footprint;
      const Size size = planes_[stage.inputs.front()].size;
      slot.reach = {footprint.radius_x, footprint.radius_x, footprint.radius_y, footprint.radius_y};
      if (footprint.radius_x > 0 || footprint.radius_y > 0 || (footprint.across == Rate::half && size.width % 2 != 0) ||
          (footprint.down == Rate::half && size.height % 2 != 0)) {
        slot.edge = footprint.border == graph::Border::mirror ? Edge::mirror
                    : footprint.border == graph::Border::zero ? Edge::lowest
                                                              : Edge::repeat;
      }
    }
    return slot;
  }

  /// The scale for a plane that nothing in the kernel feeds, which shares threads with it only if its size suits.
  [[nodiscard]] std::optional<Scale> scale_by_size(PlaneId plane) const {
    if (result_.values.empty()) return Scale{};
    for (const auto& [other, value] : result_.values) {
      const auto x = octaves_between(planes_[other].size.width, planes_[plane].size.width);
      const auto y = octaves_between(planes_[other].size.height, planes_[plane].size.height);
      if (x && y) return value.scale + Scale{*x, *y};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Scale> scale_of_first_input(const Stage& stage) const {
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      if (result_.values.contains(stage.inputs[i])) return value(stage.inputs[i]).scale - scale_among_inputs(stage, i);
    }
    return scale_by_size(stage.inputs.front());
  }

  bool assign_scale(PlaneId plane, Scale scale) {
    return result_.values.try_emplace(plane, Value{producers_.at(plane), scale}).first->second.scale == scale;
  }

  bool assign_scales() {
    return std::ranges::all_of(pass_, [&](const Stage& stage) {
      if (stage.inputs.empty()) return true;
      if (reads_memory(stage)) {
        const auto scale = scale_by_size(stage.outputs.front());
        return scale && producer(stage.inputs.front()).as<graph::Load>() != nullptr &&
               assign_scale(stage.outputs.front(), *scale);
      }
      const auto scale = scale_of_first_input(stage);
      if (!scale) return false;
      for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
        if (!assign_scale(stage.inputs[i], *scale + scale_among_inputs(stage, i))) return false;
      }
      const Scale after = *scale + rate_of(stage);
      return std::ranges::all_of(stage.outputs, [&](PlaneId plane) { return assign_scale(plane, after); });
    });
  }

  /// Makes the largest plane that is read from memory the kernel's own scale.
  bool normalise_scales() {
    std::optional<Scale> own;
    for (const auto& [plane, value] : result_.values) {
      const Stage& stage = pass_[value.producer];
      if (stage.as<graph::Load>() == nullptr && !reads_memory(stage)) continue;
      own = own ? Scale{std::max(own->x, value.scale.x), std::max(own->y, value.scale.y)} : value.scale;
    }
    for (auto& [plane, value] : result_.values) {
      value.scale = value.scale - own.value_or(Scale{});
      if (std::abs(value.scale.x) > 1 || std::abs(value.scale.y) > 1) return false;
      // Strips start on even rows, which at half height may be odd ones.
      const auto* stencil = pass_[value.producer].as<graph::Stencil>();
      if (stencil != nullptr && stencil->footprint.period == 2 && value.scale.y < 0) return false;
    }
    return true;
  }

  void mark_direct_values() {
    for (std::size_t i = 0; i < pass_.size(); ++i) {
      const Stage& stage = pass_[i];
      const auto* stencil = stage.as<graph::Stencil>();
      const bool pointwise = stencil != nullptr && stencil->footprint.period == 1 && rate_of(stage) == Scale{} &&
                             result_.slots[i].edge == Edge::any;
      if (!pointwise && !stage.inputs.empty()) continue;
      const bool direct = std::ranges::all_of(stage.inputs, [&](PlaneId plane) { return value(plane).direct; });
      for (const PlaneId plane : stage.outputs) {
        if (result_.values.contains(plane)) result_.values.at(plane).direct = direct;
      }
    }
  }

  /// Lanes that follow the MCUs have no tiles and nothing to store to. They can load other rows, and reach one column
  /// with a repeated edge, which is enough for every conversion.
  bool fit_to_jpeg() {
    int halo = 0;
    for (std::size_t i = 0; i + 1 < pass_.size(); ++i) {
      const Stage& stage = pass_[i];
      const Slot& slot = result_.slots[i];
      if (stage.inputs.empty()) continue;
      if (stage.as<graph::Stencil>() == nullptr) return false;
      if (slot.reach.left + slot.reach.up == 0) continue;
      const auto is_direct = [&](PlaneId plane) { return value(plane).direct; };
      if (slot.edge != Edge::repeat || slot.reach.left > 1 || !std::ranges::all_of(stage.inputs, is_direct))
        return false;
      // Doubling a repeated edge repeats the result's, but not where an odd size has cut the result short.
      const Size size = planes_[stage.outputs.front()].size;
      if ((rate_of(stage).x > 0 && size.width % 2 != 0) || (rate_of(stage).y > 0 && size.height % 2 != 0)) return false;
      halo = std::max(halo, slot.reach.left);
    }
    const Stage& last = pass_.back();
    if (last.as<graph::Encode>() == nullptr || value(last.inputs.front()).scale != Scale{}) return false;
    const Scale chroma = scale_among_inputs(last, 1);
    result_.jpeg = {1 - chroma.x, 1 - chroma.y, static_cast<int>(last.inputs.size()), halo};
    result_.strip_rows = result_.jpeg->strip_rows();
    result_.phases.resize(1);
    return true;
  }

  /// Whether a stage reads pixels that its own strip does not compute: other rows, or a border made of other pixels.
  static bool looks_around(const Slot& slot) {
    return slot.reach.up + slot.reach.down > 0 || slot.edge == Edge::mirror || slot.edge == Edge::repeat;
  }

  [[nodiscard]] std::set<PlaneId> planes_worth_a_tile() const {
    std::set<PlaneId> tiled;
    for (std::size_t i = 0; i < pass_.size(); ++i) {
      const Slot& slot = result_.slots[i];
      if (!looks_around(slot)) continue;
      for (const PlaneId plane : pass_[i].inputs) {
        const int most_rows = producer(plane).inputs.empty() ? most_reloaded_rows : most_recomputed_rows;
        // A load mirrors only the pixels of one thread.
        const bool mirrors_far = slot.edge == Edge::mirror && slot.reach.left >= 2 * result_.registers(plane);
        if (!value(plane).direct || mirrors_far || slot.reach.up + slot.reach.down > most_rows) tiled.insert(plane);
      }
    }
    return tiled;
  }

  void assign_phases() {
    const std::set<PlaneId> tiled = planes_worth_a_tile();
    for (std::size_t i = 0; i < pass_.size(); ++i) {
      Slot& slot = result_.slots[i];
      if (reads_memory(pass_[i])) continue;
      for (const PlaneId plane : pass_[i].inputs) {
        slot.phase = std::max(slot.phase, phase_of(plane) + (looks_around(slot) && tiled.contains(plane) ? 1 : 0));
      }
      result_.phases.resize(std::max(result_.phases.size(), slot.phase + 1));
    }
    // Stages that need a particular edge go first, so that the others can share their tiles.
    for (const bool particular : {true, false}) {
      for (std::size_t i = 0; i < pass_.size(); ++i) {
        Slot& slot = result_.slots[i];
        if (looks_around(slot) != particular || reads_memory(pass_[i])) continue;
        for (std::size_t input = 0; input < pass_[i].inputs.size(); ++input) {
          const PlaneId plane = pass_[i].inputs[input];
          if ((particular && tiled.contains(plane)) || (!value(plane).direct && phase_of(plane) < slot.phase)) {
            slot.tiles[input] = tile_for(plane, particular ? slot.edge : Edge::any, slot);
          }
        }
      }
    }
  }

  std::size_t tile_for(PlaneId plane, Edge edge, const Slot& reader) {
    std::vector<Tile>& tiles = result_.tiles;
    auto tile = std::ranges::find_if(
        tiles, [&](const Tile& other) { return other.plane == plane && (edge == Edge::any || other.edge == edge); });
    if (tile == tiles.end()) tile = tiles.insert(tile, {.plane = plane, .edge = edge, .written = phase_of(plane)});
    tile->last_read = std::max(tile->last_read, reader.phase);
    if (edge == Edge::mirror || edge == Edge::repeat) {
      tile->radius = std::max({tile->radius, 1, reader.reach.left, reader.reach.up});
    }
    return static_cast<std::size_t>(tile - tiles.begin());
  }

  /// Short strips give the most warps to hide latency behind. Taller ones share more of the rows that they read from
  /// tiles, and of the cost of a block's histogram. A gather already has much to do for each row.
  /// A transposition reads four rows in one word.
  void choose_strip_rows() {
    const auto has = [&](const auto& is) { return std::ranges::any_of(pass_, is); };
    result_.gathers = has([](const Stage& stage) {
      return stage.as<graph::Gather>() != nullptr || stage.fetches<graph::Remap>() != nullptr ||
             stage.fetches<graph::Median>() != nullptr || stage.fetches<graph::Flood>() != nullptr;
    });
    const bool transposes =
        has([](const Stage& stage) { return stage.fetches<graph::Turn>() && stage.fetches<graph::Turn>()->transpose; });
    const bool reduces = has([](const Stage& stage) { return stage.as<graph::Reduce>() != nullptr; });
    const bool far = std::ranges::any_of(
        result_.slots, [](const Slot& slot) { return slot.reach.up + slot.reach.down > most_reloaded_rows; });
    result_.strip_rows = far || transposes || (!result_.gathers && (reduces || !result_.tiles.empty())) ? 4 : 2;
  }

  void add_row_halos() {
    for (std::size_t index = result_.phases.size(); index-- > 0;) {
      Phase& phase = result_.phases[index];
      phase.above = round_up(phase.above, 2);
      phase.below = round_up(phase.halo(), result_.strip_rows) - phase.above;
      for (const Slot& slot : result_.slots) {
        for (const auto& id : slot.tiles) {
          if (slot.phase != index || !id) continue;
          const Tile& tile = result_.tiles[*id];
          const int scale = value(tile.plane).scale.y;
          Phase& earlier = result_.phases[tile.written];
          earlier.above = std::max(earlier.above, phase.above + unscaled(slot.reach.up, scale));
          earlier.below = std::max(earlier.below, phase.below + unscaled(slot.reach.down, scale));
        }
      }
    }
  }

  void add_column_halos() {
    std::map<PlaneId, Reach> needed;
    for (std::size_t i = pass_.size(); i-- > 0;) {
      const Stage& stage = pass_[i];
      if (reads_memory(stage)) continue;
      Reach after;
      for (const PlaneId plane : stage.outputs) {
        after = {std::max(after.left, needed[plane].left), std::max(after.right, needed[plane].right)};
      }
      for (const PlaneId plane : stage.inputs) {
        Reach& need = needed[plane];
        need.left = std::max(need.left, unscaled(after.left, rate_of(stage).x) + result_.slots[i].reach.left);
        need.right = std::max(need.right, unscaled(after.right, rate_of(stage).x) + result_.slots[i].reach.right);
        result_.left_lanes = std::max(result_.left_lanes, divide_up(need.left, 2 * result_.registers(plane)));
        result_.right_lanes = std::max(result_.right_lanes, divide_up(need.right, 2 * result_.registers(plane)));
      }
    }
  }

  [[nodiscard]] const Value& value(PlaneId plane) const { return result_.values.at(plane); }
  [[nodiscard]] const Stage& producer(PlaneId plane) const { return pass_[producers_.at(plane)]; }
  [[nodiscard]] std::size_t phase_of(PlaneId plane) const { return result_.slots[producers_.at(plane)].phase; }

  const std::vector<graph::Plane>& planes_;
  const graph::Pass& pass_;
  std::map<PlaneId, std::size_t> producers_;
  Schedule result_;
};

}  // namespace

std::optional<Schedule> schedule(const std::vector<graph::Plane>& planes, const graph::Pass& pass) {
  return Scheduler(planes, pass).run();
}

}  // namespace framelane::cuda
