#include "backend/cuda/kernel_writer.hpp"

#include <algorithm>
#include <bit>

namespace framelane::cuda {
namespace {

using graph::PlaneId;
using graph::Stage;
using kernels::scaled;

constexpr const char* kernel_frame = R"(#include "kernels/warp.hpp"

struct Arguments {{
{fields}}};

extern "C" __global__ void __launch_bounds__({bounds}) {entry}(const Arguments args) {{
  await_earlier_kernels({make_way});
  const auto block = {block};
{shared}{phases}}}
)";

/// Rows count from the strip's first, each in its own plane's scale.
class KernelWriter {
 public:
  KernelWriter(const graph::Plan& plan, const graph::Pass& pass, const Alignments& alignments, Constants& constants,
               int multiprocessors)
      : pass_(pass),
        constants_(constants),
        draft_{plan, pass, schedule(plan.planes, pass).value()},
        memory_(draft_, alignments, constants),
        geometry_(choose_geometry(plan.planes, pass, schedule_, memory_.needs_staging(), multiprocessors)) {}

  WrittenKernel write() && {
    const std::string block_rows = draft_.arguments.constant("int", "rows", geometry_.block_rows);
    const std::string make_way = draft_.arguments.constant("bool", "make way", geometry_.make_way);
    for (phase_ = 0; phase_ < schedule_.phases.size(); ++phase_) write_phase(block_rows);
    for (std::size_t i = 0; i < pass_.size(); ++i) {
      if (pass_[i].as<graph::Reduce>() != nullptr) phases_.add("{}.finish();", reduction(i));
    }
    if (schedule_.jpeg) phases_.add("block.encode();");
    const std::string block = schedule_.jpeg ? jpeg_interval(*schedule_.jpeg)
                                             : fmt::format("Block<{}, {}, {}>({})", schedule_.strip_rows,
                                                           schedule_.left_lanes, schedule_.right_lanes, block_rows);
    using fmt::arg;
    std::string source =
        fmt::format(fmt::runtime(kernel_frame), arg("fields", draft_.arguments.declarations()),
                    arg("bounds", launch_bounds()), arg("entry", kernel_entry), arg("block", block),
                    arg("make_way", make_way), arg("shared", draft_.kernel.text()), arg("phases", phases_.text()));
    return {std::move(source), std::move(draft_.arguments), geometry_.shape};
  }

 private:
  /// The threads of a block and the blocks on a multiprocessor, which together set a thread's registers: 64, or 128
  /// for a gather, or 96 for the 64 coefficients of a JPEG block.
  [[nodiscard]] std::string launch_bounds() const {
    if (schedule_.jpeg) return fmt::format("{}, 5", kernels::jpeg_threads);
    return fmt::format("{}, {}", most_warps * kernels::warp_size, schedule_.gathers ? 1 : 2);
  }

  std::string jpeg_interval(const kernels::JpegShape& shape) {
    const auto& encode = std::get<graph::Encode>(pass_.back().work);
    const Size size = draft_.plan.planes[pass_.back().inputs.front()].size;
    const Constants::Jpeg jpeg = constants_.jpeg(encode, size, shape);
    Arguments& arguments = draft_.arguments;
    const std::array coding{arguments.constant("Extent", "jpeg", kernels::Extent{size.width, size.height}),
                            arguments.constant("const JpegTables*", "jpeg", jpeg.tables),
                            arguments.constant("JpegLedger", "jpeg", jpeg.ledger)};
    const std::array file{arguments.constant("const Word*", "header", jpeg.header),
                          arguments.constant("int", "header", jpeg.header_bytes),
                          arguments.address("Byte", encode.host),
                          arguments.address("Byte", encode.spill),
                          arguments.address("unsigned long long", encode.size),
                          arguments.constant("size_t", "capacity", encode.capacity)};
    return fmt::format("JpegInterval<{}, {}, {}, {}>({}, {{{}}})", shape.across, shape.down, shape.components,
                       shape.halo, fmt::join(coding, ", "), fmt::join(file, ", "));
  }

  void write_phase(const std::string& block_rows) {
    const Phase& phase = schedule_.phases[phase_];
    rows_.clear();
    for (int y = 0; y < schedule_.strip_rows; y += 2) write_row_pair(y);
    phases_.add("if (block.works({})) {{", phase.halo());
    phases_.add("  const Strip strip = block.strip({});", phase.above);
    phases_.close(draft_.loads);
    phases_.close(draft_.body);
    phases_.add("}}");
    if (phase_ + 1 < schedule_.phases.size()) phases_.add("__syncthreads();");
    for (std::size_t i = 0; i < schedule_.tiles.size(); ++i) {
      const Tile& tile = schedule_.tiles[i];
      if (tile.written != phase_ || tile.radius == 0) continue;
      phases_.add("{}.extend<{}, {}>(block.corner({}).{}, scaled({} + {}, {}));", tile_name(i), border_name(tile.edge),
                  tile.radius, phase.above, draft_.in_plane(tile.plane), block_rows, phase.halo(),
                  draft_.scale(tile.plane).y);
    }
  }

  /// Hands on all that two rows of the strip give, which is whole rows at every scale.
  void write_row_pair(int pair) {
    const auto each_row = [&](PlaneId plane, const auto& write_row) {
      const int scale = draft_.scale(plane).y;
      for (int y = scaled(pair, scale); y < scaled(pair + 2, scale); ++y) write_row(y);
    };
    for (std::size_t i = 0; i < schedule_.tiles.size(); ++i) {
      const Tile& tile = schedule_.tiles[i];
      if (tile.written != phase_) continue;
      each_row(tile.plane, [&](int y) {
        const std::string value = with_neutral_edge(row(tile.plane, y, Edge::any), tile.plane, y, tile.edge);
        draft_.body.add("{}.put({}, {});", tile_name(i), tile_row(tile, y), value);
      });
    }
    // Last first, so that a plane that is kept as state reuses the rows that a stencil has read.
    for (std::size_t i = pass_.size(); i-- > 0;) {
      if (!is_sink(pass_[i]) || schedule_.slots[i].phase != phase_) continue;
      if (!schedule_.jpeg) each_row(pass_[i].inputs.front(), [&](int y) { write_sink(i, y); });
      for (std::size_t component = 0; schedule_.jpeg && component < pass_[i].inputs.size(); ++component) {
        each_row(pass_[i].inputs[component],
                 [&](int y) { draft_.body.add("block.put<{}>({}, {});", component, y, input(i, component, y)); });
      }
    }
  }

  void write_sink(std::size_t index, int y) {
    const Stage& stage = pass_[index];
    std::vector<std::string> channels;
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) channels.push_back(input(index, i, y));
    if (stage.as<graph::Store>() != nullptr) return memory_.store(stage, y, channels, geometry_);
    const std::string place = draft_.place(stage.inputs.front());
    draft_.body.add("{}.count({}, {}, {});", reduction(index), place, y, fmt::join(channels, ", "));
  }

  /// Row y of a stage's input, with the edge that the stage expects.
  std::string input(std::size_t stage, std::size_t index, int y) {
    const Slot& slot = schedule_.slots[stage];
    const PlaneId plane = pass_[stage].inputs[index];
    if (const auto id = slot.tiles[index]) {
      const Tile& tile = schedule_.tiles[*id];
      const std::string value = draft_.body.define("{}.get({})", tile_name(*id), tile_row(tile, y));
      return tile.edge == slot.edge ? value : with_neutral_edge(value, plane, y, slot.edge);
    }
    if (slot.edge == Edge::mirror || slot.edge == Edge::repeat) return row(plane, y, slot.edge);
    // A fold down leaves the columns outside the plane as neutral as it found them.
    const std::size_t before = schedule_.values.at(plane).producer;
    const auto* fold = pass_[before].as<graph::Fold>();
    const bool neutral =
        fold != nullptr && fold->axis == graph::Axis::down && schedule_.slots[before].edge == slot.edge;
    return with_neutral_edge(row(plane, y, Edge::any), plane, y, neutral ? Edge::any : slot.edge);
  }

  std::string with_neutral_edge(const std::string& value, PlaneId plane, int y, Edge edge) {
    if (edge != Edge::lowest && edge != Edge::highest) return value;
    return draft_.body.define("filled_outside({}, {}, {}, {})", value, draft_.place(plane), y,
                              edge == Edge::lowest ? 0 : draft_.top(plane));
  }

  /// Computes row y of a plane in this phase. Only a direct value can be asked for a border.
  std::string row(PlaneId plane, int y, Edge border) {
    // JPEG fills its last blocks with the last column and row.
    if (schedule_.jpeg) border = Edge::repeat;
    for (const Edge known : {border, Edge::mirror, Edge::repeat}) {
      const auto found = rows_.find({plane, y, known});
      if (found != rows_.end() && (known == border || border == Edge::any)) return found->second;
    }
    const std::size_t index = schedule_.values.at(plane).producer;
    const Stage& stage = pass_[index];
    std::string value;
    if (stage.as<graph::Load>() != nullptr) {
      value = memory_.load(stage, y, border);
    } else if (stage.as<graph::Gather>() != nullptr) {
      value = memory_.gather(stage, y, geometry_);
    } else if (stage.as<graph::Fetch>() != nullptr) {
      value = memory_.fetch(stage, y, geometry_);
    } else if (const auto* fill = stage.as<graph::Fill>()) {
      value = draft_.kernel.define("filled<{}, {}>({})", draft_.top(plane), schedule_.registers(plane), fill->value);
    } else if (stage.as<graph::Fold>() != nullptr) {
      value = folded(index, y);
    } else {
      const auto output = std::ranges::find(stage.outputs, plane) - stage.outputs.begin();
      value = fmt::format("{}.plane[{}]", stencilled(index, y, border), output);
    }
    return rows_[{plane, y, border}] = value;
  }

  std::string folded(std::size_t index, int y) {
    const auto& fold = *pass_[index].as<graph::Fold>();
    const bool higher = fold.extreme == graph::Extreme::maximum;
    if (fold.axis == graph::Axis::across) {
      return draft_.body.define("fold_across<{}, {}, {}>({})", higher, fold.before, fold.after, input(index, 0, y));
    }
    const auto pick = [&](const std::string& a, const std::string& b) {
      return draft_.body.define("pick<{}>({}, {})", higher, a, b);
    };
    const auto run = [&](int from, int to, int step) {
      std::string value = input(index, 0, from);
      for (int next = from + step; next != to + step; next += step) value = pick(value, input(index, 0, next));
      return value;
    };
    // Runs that grow outwards from one pivot share all but their ends, so take the pivot that most rows can reach.
    const int middle = scaled(schedule_.strip_rows, draft_.scale(pass_[index].inputs.front()).y) / 2;
    const auto roundness = [&](int at) { return std::countr_zero(static_cast<unsigned>(at - middle)); };
    int pivot = y + fold.after;
    for (int at = y - fold.before + 1; at < y + fold.after; ++at) {
      if (roundness(at) > roundness(pivot)) pivot = at;
    }
    const std::string upper = run(pivot - 1, y - fold.before, -1);
    return pick(upper, run(pivot, y + fold.after, 1));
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
        lines.push_back(with_halo(line, stage.inputs[i], footprint.radius_x));
      }
      windows.push_back(fmt::format("window({})", fmt::join(lines, ", ")));
    }
    const bool sited = footprint.period == 2 || footprint.down == graph::Rate::twice;
    const int* table = stencil.table ? constants_.table(*stencil.table) : nullptr;
    return draft_.body.define("stencil<{}, {}, {}, {}>({}, {})", stencil.name, stencil.shift_x & 1,
                              sited ? (y + stencil.shift_y) & 1 : 0, draft_.top(stage.outputs.front()),
                              draft_.arguments.params(std::to_string(index), stencil, table), fmt::join(windows, ", "));
  }

  std::string with_halo(const std::string& row, PlaneId plane, int radius) {
    if (radius == 0) return row;
    if (schedule_.jpeg) return draft_.body.define("with_repeated_halo({}, {})", row, draft_.place(plane));
    return draft_.body.define("with_halo<{0}, {0}>({1})", radius, row);
  }

  std::string reduction(std::size_t index) {
    const auto& reduce = *pass_[index].as<graph::Reduce>();
    const PlaneId plane = pass_[index].inputs.front();
    const std::string key = fmt::format("counts {}", index);
    const std::string counts =
        draft_.arguments.constant("Word*", key, constants_.counts(reduce, draft_.plan.planes[plane].depth));
    const std::string result = draft_.arguments.address("Byte", reduce.buffer);
    return draft_.kernel.define(
        "{}<{}, {}>({}, {}, {})", reduce.kind == graph::Reduce::Kind::split ? "Split" : "Summation", reduce.name,
        draft_.top(plane), counts, result, draft_.shared_words(key, geometry_.counts_offsets.at(index)));
  }

  std::string tile_name(std::size_t index) {
    const PlaneId plane = schedule_.tiles[index].plane;
    return draft_.kernel.define("Tile<{}, {}>({})", draft_.top(plane), schedule_.registers(plane),
                                draft_.shared_words(fmt::format("tile {}", index), geometry_.tile_offsets[index]));
  }

  /// Where row y of this phase's strip lies in a tile.
  [[nodiscard]] std::string tile_row(const Tile& tile, int y) const {
    const int lead = schedule_.phases[tile.written].above - schedule_.phases[phase_].above;
    const int scale = draft_.scale(tile.plane).y;
    return fmt::format("block.warp() * {} + {}", scaled(schedule_.strip_rows, scale), scaled(lead, scale) + y);
  }

  const graph::Pass& pass_;
  Constants& constants_;
  Draft draft_;
  const Schedule& schedule_ = draft_.schedule;
  MemoryWriter memory_;
  Geometry geometry_;
  Scope phases_{'p', 2};
  std::size_t phase_ = 0;
  /// The rows that this phase has computed.
  std::map<std::tuple<PlaneId, int, Edge>, std::string> rows_;
};

}  // namespace

WrittenKernel write_kernel(const graph::Plan& plan, const graph::Pass& pass, const Alignments& alignments,
                           Constants& constants, int multiprocessors) {
  return KernelWriter(plan, pass, alignments, constants, multiprocessors).write();
}

}  // namespace framelane::cuda
