#include "backend/cuda/kernel_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace framelane::cuda {
namespace {

using graph::PlaneId;
using graph::Stage;
using kernels::scaled;

constexpr int widest_vector = 16;
/// A gather with more pairs of taps than this to an output runs loops instead of straight-line code.
constexpr int most_unrolled_pairs = 8;

std::string_view border_name(Edge edge) {
  return edge == Edge::mirror ? "Border::mirror" : edge == Edge::repeat ? "Border::repeat" : "Border::none";
}

/// A list of definitions in which an expression is defined once.
class Scope {
 public:
  Scope(char prefix, int indent) : prefix_(prefix), indent_(indent) {}

  template <class... Args>
  std::string define(fmt::format_string<Args...> format, Args&&... args) {
    const auto [entry, is_new] = names_.try_emplace(fmt::format(format, std::forward<Args>(args)...));
    if (is_new) {
      entry->second = fmt::format("{}{}", prefix_, names_.size());
      add("const auto {} = {};", entry->second, entry->first);
    }
    return entry->second;
  }

  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text_ += std::string(indent_, ' ') + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  void append(const Scope& inner) { text_ += inner.text_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  char prefix_;
  std::size_t indent_;
  std::map<std::string, std::string> names_;
  std::string text_;
};

class KernelWriter {
 public:
  KernelWriter(const graph::Plan& plan, const graph::Pass& pass, const Alignments& alignments, Constants& constants,
               int multiprocessors)
      : plan_(plan),
        pass_(pass),
        alignments_(alignments),
        constants_(constants),
        schedule_(schedule(plan.planes, pass).value()),
        geometry_(choose_geometry(plan.planes, pass, schedule_,
                                  std::ranges::any_of(pass, [&](const Stage& stage) { return is_staged(stage); }),
                                  multiprocessors)) {}

  WrittenKernel write() && {
    for (phase_ = 0; phase_ < schedule_.phases.size(); ++phase_) write_phase();
    for (std::size_t i = 0; i < pass_.size(); ++i) {
      if (pass_[i].as<graph::Reduce>() != nullptr) phases_.add("{}.finish();", reduction(i));
    }
    const std::string rows = block_rows();
    std::string source = fmt::format(
        "#include \"kernels/warp.hpp\"\n\n"
        "struct Arguments {{\n{}}};\n\n"
        "extern \"C\" __global__ void __launch_bounds__({}) {}(const Arguments args) {{\n"
        "  const Block<{}, {}, {}> block({});\n"
        "  await_earlier_kernels();\n{}{}}}\n",
        arguments_.declarations(), std::getenv("FL_B") ? fmt::format("512, {}", std::getenv("FL_B")) : "512", kernel_entry, schedule_.strip_rows,
        schedule_.left_lanes, schedule_.right_lanes, rows, kernel_.text(), phases_.text());
    return {std::move(source), std::move(arguments_), geometry_.shape};
  }

 private:
  void write_phase() {
    loads_ = Scope('m', 4);
    body_ = Scope('v', 4);
    rows_.clear();
    const Phase& phase = schedule_.phases[phase_];
    for (int y = 0; y < schedule_.strip_rows; y += 2) write_row_pair(y);
    phases_.add("if (block.works({})) {{", phase.halo());
    phases_.add("  const Strip strip = block.strip({});", phase.above);
    // A load may not pass a store, so all of them go first and are in flight together.
    phases_.append(loads_);
    phases_.append(body_);
    phases_.add("}}");
    if (phase_ + 1 < schedule_.phases.size()) phases_.add("__syncthreads();");
    for (std::size_t i = 0; i < schedule_.tiles.size(); ++i) {
      const Tile& tile = schedule_.tiles[i];
      if (tile.written != phase_ || tile.radius == 0) continue;
      phases_.add("{}.extend<{}, {}>(block.corner({}).{}, scaled({} + {}, {}));", tile_name(i), border_name(tile.edge),
                  tile.radius, phase.above, in_plane(tile.plane), block_rows(), phase.halo(), scale(tile.plane).y);
    }
  }

  /// Hands on all that two rows of the strip give, which is whole rows at every scale.
  void write_row_pair(int pair) {
    const auto each_row = [&](PlaneId plane, const auto& write_row) {
      for (int y = scaled(pair, scale(plane).y); y < scaled(pair + 2, scale(plane).y); ++y) write_row(y);
    };
    for (std::size_t i = 0; i < schedule_.tiles.size(); ++i) {
      const Tile& tile = schedule_.tiles[i];
      if (tile.written != phase_) continue;
      each_row(tile.plane, [&](int y) {
        const std::string value = with_neutral_edge(row(tile.plane, y, Edge::any), tile.plane, y, tile.edge);
        body_.add("{}.put({}, {});", tile_name(i), tile_row(tile, y), value);
      });
    }
    // Last first, so that a plane that is kept as state reuses the rows that a stencil has read.
    for (std::size_t i = pass_.size(); i-- > 0;) {
      if (!is_sink(pass_[i]) || schedule_.slots[i].phase != phase_) continue;
      each_row(pass_[i].inputs.front(), [&](int y) { write_sink(i, y); });
    }
  }

  void write_sink(std::size_t index, int y) {
    const Stage& stage = pass_[index];
    std::vector<std::string> channels;
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) channels.push_back(input(index, i, y));
    const std::string at = place(stage.inputs.front());
    const auto* store = stage.as<graph::Store>();
    if (store == nullptr) return body_.add("{}.count({}, {}, {});", reduction(index), at, y, channels.front());

    const std::string operands =
        fmt::format("{}, {}, {}, interleaved({})", arguments_.destination(store->buffer, shape(store->buffer)), at, y,
                    fmt::join(channels, ", "));
    if (!is_staged(stage)) return body_.add("store<{}>({});", pixel_bytes(stage), operands);
    const std::string staging =
        kernel_.define("{} + block.warp() * {}", shared("staging", geometry_.staging_offset), geometry_.staging_words);
    body_.add("store_staged<{}>({}, {});", pixel_bytes(stage), operands, staging);
  }

  /// Row y of a stage's input, with the edge that the stage expects. Rows count from the strip's first.
  std::string input(std::size_t stage, std::size_t index, int y) {
    const Slot& slot = schedule_.slots[stage];
    const PlaneId plane = pass_[stage].inputs[index];
    if (const auto id = slot.tiles[index]) {
      const Tile& tile = schedule_.tiles[*id];
      const std::string value = body_.define("{}.get({})", tile_name(*id), tile_row(tile, y));
      return tile.edge == slot.edge ? value : with_neutral_edge(value, plane, y, slot.edge);
    }
    if (slot.edge == Edge::mirror || slot.edge == Edge::repeat) return row(plane, y, slot.edge);
    // A fold down leaves the columns outside the plane as neutral as it found them.
    const Slot& before = schedule_.slots[schedule_.values.at(plane).producer];
    const bool neutral = before.edge == slot.edge && before.reach.up + before.reach.down > 0;
    return with_neutral_edge(row(plane, y, Edge::any), plane, y, neutral ? Edge::any : slot.edge);
  }

  std::string with_neutral_edge(const std::string& value, PlaneId plane, int y, Edge edge) {
    if (edge != Edge::lowest && edge != Edge::highest) return value;
    return body_.define("neutral_outside<{}>({}, {}, {})", edge == Edge::lowest, value, place(plane), y);
  }

  /// Computes row y of a plane in this phase. Only a direct value can be asked for a border.
  std::string row(PlaneId plane, int y, Edge border) {
    for (const Edge known : {border, Edge::mirror, Edge::repeat}) {
      const auto found = rows_.find({plane, y, known});
      if (found != rows_.end() && (known == border || border == Edge::any)) return found->second;
    }
    const std::size_t index = schedule_.values.at(plane).producer;
    const Stage& stage = pass_[index];
    std::string value;
    if (stage.as<graph::Load>() != nullptr) {
      value = loaded(stage, y, border);
    } else if (const auto* fill = stage.as<graph::Fill>()) {
      value = kernel_.define("filled<{}, {}>({})", top(plane), schedule_.registers(plane), fill->value);
    } else if (stage.as<graph::Gather>() != nullptr) {
      value = gathered(stage, y);
    } else if (stage.as<graph::Fold>() != nullptr) {
      value = folded(index, y);
    } else {
      const auto output = std::ranges::find(stage.outputs, plane) - stage.outputs.begin();
      value = fmt::format("{}.plane[{}]", stencilled(index, y, border), output);
    }
    return rows_[{plane, y, border}] = value;
  }

  std::string loaded(const Stage& stage, int y, Edge border) {
    const auto& load = *stage.as<graph::Load>();
    const PlaneId plane = stage.outputs.front();
    const int sample_bytes = bytes_of(plan_.planes[plane].depth);
    const std::string at = place(plane);
    const std::string columns = loads_.define("Columns<{}, {}>({})", schedule_.registers(plane), border_name(border), at);
    // A border takes the window that ends at the last pixel, so padding does not help it.
    const bool aligned = moves_as_vectors(load.buffer, plane, load.step * sample_bytes, border == Edge::any);
    const std::string words = loads_.define("fetch<{}>({}, {}, {}, {})", load.step * sample_bytes,
                                            reader(load.buffer, aligned), columns, at, y);
    return body_.define("channel<{}, {}>({}, {})", top(plane), load.offset * sample_bytes, words, columns);
  }

  std::string gathered(const Stage& stage, int y) {
    const auto& gather = *stage.as<graph::Gather>();
    const auto source = std::ranges::find(pass_, stage.inputs, &Stage::outputs);
    const auto& load = *source->as<graph::Load>();
    const PlaneId plane = stage.outputs.front();
    const int registers = schedule_.registers(plane);
    const auto table = [&](const graph::Taps& taps) {
      return arguments_.constant("TapTable", fmt::to_string(fmt::ptr(&taps)), constants_.taps(taps));
    };
    const std::string at = place(plane);
    const std::string down = table(*gather.down);
    if (gather.fine) {
      const int sample_bytes = bytes_of(plan_.planes[plane].depth);
      const std::string across = table(*gather.across);
      return loads_.define("fine_gather<{}, {}, {}, {}>({}, {}, {}, {}, {})", top(plane), registers,
                           load.offset * sample_bytes, load.step * sample_bytes,
                           arguments_.source(load.buffer, shape(load.buffer)), across, down, at, y);
    }
    const int width = plan_.planes[stage.inputs.front()].size.width;
    const Constants::Pairs pairs = constants_.pairs(*gather.across, width, load.step, 2 * registers);
    const bool unrolled = pairs.table.pairs * gather.down->count <= most_unrolled_pairs;
    const std::string sampler = loads_.define(
        "QuickGather<{}, {}, {}, {}, {}>({}, {}, {})", registers, load.step, pairs.sharing,
        unrolled ? pairs.table.pairs : 0, unrolled ? gather.down->count : 0,
        arguments_.constant("PairTable", fmt::to_string(fmt::ptr(pairs.table.entries)), pairs.table), down, at);
    // A window is up to three words, which a narrower row does not have.
    const std::size_t row_bytes = shape(load.buffer).row_bytes;
    const bool aligned = is_ours(load.buffer) || (alignments_.at(load.buffer) >= 4 && row_bytes % 4 == 0 && row_bytes >= 12);
    return loads_.define("{}.row<{}>({}, {})", sampler, load.offset, reader(load.buffer, aligned), y);
  }

  std::string folded(std::size_t index, int y) {
    const auto& fold = *pass_[index].as<graph::Fold>();
    const bool higher = fold.extreme == graph::Extreme::maximum;
    if (fold.axis == graph::Axis::across) {
      return body_.define("fold_across<{}, {}, {}>({})", higher, fold.before, fold.after, input(index, 0, y));
    }
    const auto run = [&](int from, int to, int step) {
      std::string value = input(index, 0, from);
      for (int next = from; next != to;) {
        value = body_.define("pick<{}>({}, {})", higher, value, input(index, 0, next += step));
      }
      return value;
    };
    // Runs that grow outwards from one pivot share all but their ends, so take the pivot that most rows can reach.
    const int middle = scaled(schedule_.strip_rows, scale(pass_[index].inputs.front()).y) / 2;
    const auto roundness = [&](int at) { return std::countr_zero(static_cast<unsigned>(at - middle)); };
    int pivot = y + fold.after;
    for (int at = y - fold.before + 1; at < y + fold.after; ++at) {
      if (roundness(at) > roundness(pivot)) pivot = at;
    }
    const std::string upper = run(pivot - 1, y - fold.before, -1);
    return body_.define("pick<{}>({}, {})", higher, upper, run(pivot, y + fold.after, 1));
  }

  std::string stencilled(std::size_t index, int y, Edge border) {
    const Stage& stage = pass_[index];
    const auto& stencil = *stage.as<graph::Stencil>();
    const graph::Footprint& footprint = stencil.footprint;
    const int centre = scaled(y, -static_cast<int>(footprint.down));
    const int last = centre + footprint.radius_y + (footprint.down == graph::Rate::half ? 1 : 0);
    std::vector<std::string> windows;
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      std::vector<std::string> lines;
      for (int at = centre - footprint.radius_y; at <= last; ++at) {
        const std::string line = border == Edge::any ? input(index, i, at) : row(stage.inputs[i], at, border);
        lines.push_back(footprint.radius_x == 0 ? line : body_.define("with_halo<{0}, {0}>({1})", footprint.radius_x, line));
      }
      windows.push_back(fmt::format("window({})", fmt::join(lines, ", ")));
    }
    const bool sited = footprint.period == 2 || footprint.down == graph::Rate::twice;
    const int* table = stencil.table ? constants_.table(*stencil.table) : nullptr;
    return body_.define("stencil<{}, {}, {}, {}>({}, {})", stencil.name, stencil.shift_x & 1,
                        sited ? (y + stencil.shift_y) & 1 : 0, top(stage.outputs.front()),
                        arguments_.params(std::to_string(index), stencil, table), fmt::join(windows, ", "));
  }

  std::string reduction(std::size_t index) {
    const Stage& stage = pass_[index];
    const auto& reduce = *stage.as<graph::Reduce>();
    const auto earlier = std::count_if(&pass_.front(), &stage, [](const Stage& other) { return other.as<graph::Reduce>(); });
    const std::string key = fmt::format("counts {}", index);
    const std::string counts =
        arguments_.constant("Word*", key, constants_.counts(reduce, plan_.planes[stage.inputs.front()].depth));
    const std::string level = arguments_.address("int", reduce.buffer);
    return kernel_.define("Reduction<{}, {}>({{{}, {}}}, {})", reduce.name, top(stage.inputs.front()), counts, level,
                          shared(key, geometry_.counts_offset + 256 * static_cast<int>(earlier)));
  }

  [[nodiscard]] bool is_ours(graph::BufferId buffer) const { return !alignments_.contains(buffer); }

  /// Whether every thread's pixels are whole aligned vectors of the buffer.
  [[nodiscard]] bool moves_as_vectors(graph::BufferId buffer, PlaneId plane, int bytes, bool padding_helps) const {
    const int pixels = 2 * schedule_.registers(plane);
    const bool whole = plan_.planes[plane].size.width % pixels == 0;
    if (is_ours(buffer)) return whole || padding_helps;
    return whole && alignments_.at(buffer) >= std::gcd(pixels * bytes, widest_vector);
  }

  [[nodiscard]] int pixel_bytes(const Stage& store) const {
    return static_cast<int>(store.inputs.size()) * bytes_of(plan_.planes[store.inputs.front()].depth);
  }

  [[nodiscard]] bool is_staged(const Stage& stage) const {
    const auto* store = stage.as<graph::Store>();
    if (store != nullptr && std::getenv("FL_STAGE") && pixel_bytes(stage) * schedule_.registers(stage.inputs.front()) > 8) return true;
    return store != nullptr && !moves_as_vectors(store->buffer, stage.inputs.front(), pixel_bytes(stage), true);
  }

  std::string reader(graph::BufferId buffer, bool aligned) {
    return kernel_.define("Reader<{}>({})", aligned, arguments_.source(buffer, shape(buffer)));
  }

  std::string in_plane(PlaneId plane) {
    const Size size = plan_.planes[plane].size;
    const std::string extent = arguments_.constant("Extent", fmt::format("{} {}", size.width, size.height),
                                                   kernels::Extent{size.width, size.height});
    return fmt::format("in<{}, {}>({})", scale(plane).x, scale(plane).y, extent);
  }

  std::string place(PlaneId plane) { return loads_.define("strip.{}", in_plane(plane)); }
  std::string block_rows() { return arguments_.constant("int", "rows", geometry_.block_rows); }

  std::string shared(const std::string& key, int offset) {
    return fmt::format("shared_words({})", arguments_.constant("int", key, offset));
  }

  std::string tile_name(std::size_t index) {
    const PlaneId plane = schedule_.tiles[index].plane;
    return kernel_.define("Tile<{}, {}>({})", top(plane), schedule_.registers(plane),
                          shared(fmt::format("tile {}", index), geometry_.tile_offsets[index]));
  }

  /// Where row y of this phase's strip lies in a tile.
  [[nodiscard]] std::string tile_row(const Tile& tile, int y) const {
    const int lead = schedule_.phases[tile.written].above - schedule_.phases[phase_].above;
    const int by = scale(tile.plane).y;
    return fmt::format("block.warp() * {} + {}", scaled(schedule_.strip_rows, by), scaled(lead, by) + y);
  }

  [[nodiscard]] Scale scale(PlaneId plane) const { return schedule_.values.at(plane).scale; }
  [[nodiscard]] int top(PlaneId plane) const { return top_of(plan_.planes[plane].depth); }
  [[nodiscard]] PlaneShape shape(graph::BufferId buffer) const { return plan_.buffers[buffer].shape; }

  const graph::Plan& plan_;
  const graph::Pass& pass_;
  const Alignments& alignments_;
  Constants& constants_;
  Schedule schedule_;
  Geometry geometry_;
  Arguments arguments_;
  Scope kernel_{'k', 2};
  Scope phases_{'p', 2};

  std::size_t phase_ = 0;
  Scope loads_{'m', 4};
  Scope body_{'v', 4};
  std::map<std::tuple<PlaneId, int, Edge>, std::string> rows_;
};

}  // namespace

void measure_alignments(const graph::Plan& plan, const graph::Pass& pass, std::span<const PlaneView> buffers,
                        Alignments& alignments) {
  for (const Stage& stage : pass) {
    const auto* load = stage.as<graph::Load>();
    const auto* store = stage.as<graph::Store>();
    if (load == nullptr && store == nullptr) continue;
    const graph::BufferId id = load != nullptr ? load->buffer : store->buffer;
    const graph::Buffer::Role role = plan.buffers[id].role;
    if (role != graph::Buffer::Role::input && role != graph::Buffer::Role::output) continue;
    const auto bits = reinterpret_cast<std::uintptr_t>(buffers[id].data) | static_cast<std::uintptr_t>(buffers[id].stride);
    alignments[id] = 1 << std::countr_zero(bits | widest_vector);
  }
}

WrittenKernel write_kernel(const graph::Plan& plan, const graph::Pass& pass, const Alignments& alignments,
                           Constants& constants, int multiprocessors) {
  return KernelWriter(plan, pass, alignments, constants, multiprocessors).write();
}

}  // namespace framelane::cuda
