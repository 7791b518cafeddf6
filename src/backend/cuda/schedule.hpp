#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "graph/plan.hpp"

namespace framelane::kernels {
// clang-format off
#include "kernels/warp/arguments.hpp"
#include "kernels/jpeg/layout.hpp"
// clang-format on
}  // namespace framelane::kernels

namespace framelane::cuda {

/// A plane's size against the kernel's own scale, as powers of two from -1 to 1.
struct Scale {
  int x = 0;
  int y = 0;

  bool operator==(const Scale&) const = default;
  Scale operator+(Scale other) const { return {x + other.x, y + other.y}; }
  Scale operator-(Scale other) const { return {x - other.x, y - other.y}; }
};

/// What a stage expects past the edge of its input.
enum class Edge : std::uint8_t { any, mirror, repeat, lowest, highest };

/// How many pixels of its input a stage reads on each side.
struct Reach {
  int left = 0;
  int right = 0;
  int up = 0;
  int down = 0;
};

struct Value {
  std::size_t producer = 0;
  Scale scale;
  /// A load, or a function of single loaded pixels. Any phase can compute any row of it, with any border.
  bool direct = false;
};

/// A plane that waits in shared memory for a later phase.
struct Tile {
  graph::PlaneId plane = 0;
  Edge edge = Edge::any;
  /// How far a mirrored or repeated edge must be filled in.
  int radius = 0;
  std::size_t written = 0;
  std::size_t last_read = 0;
};

/// The rows that a phase computes beyond those that its block owns.
struct Phase {
  int above = 0;
  int below = 0;

  [[nodiscard]] int halo() const { return above + below; }
};

/// Where a stage runs, and for each of its inputs the tile that it reads, if it reads one.
struct Slot {
  std::size_t phase = 0;
  Edge edge = Edge::any;
  Reach reach;
  std::vector<std::optional<std::size_t>> tiles;
};

/// How one pass is laid out on the GPU: phases with a barrier between them, in each of which a warp takes a strip of
/// 256 columns through its registers.
struct Schedule {
  std::vector<Slot> slots;
  /// All of the pass's planes but those that only gathers and fetches read.
  std::map<graph::PlaneId, Value> values;
  std::vector<Tile> tiles;
  std::vector<Phase> phases;
  /// Set if the kernel ends in JPEG. Its one phase then follows the MCUs instead of a rectangle.
  std::optional<kernels::JpegShape> jpeg;
  bool gathers = false;
  int strip_rows = 0;
  int left_lanes = 0;
  int right_lanes = 0;

  [[nodiscard]] int registers(graph::PlaneId plane) const {
    return kernels::scaled(kernels::thread_columns / 2, values.at(plane).scale.x);
  }
};

/// Nothing if the stages cannot share a kernel.
[[nodiscard]] std::optional<Schedule> schedule(const std::vector<graph::Plane>& planes, const graph::Pass& pass);

/// Whether a stage takes its input straight from memory, and not from the registers of a load.
[[nodiscard]] inline bool reads_memory(const graph::Stage& stage) {
  return stage.as<graph::Gather>() != nullptr || stage.as<graph::Fetch>() != nullptr;
}

/// Whether a stage hands pixels out of its kernel.
[[nodiscard]] inline bool is_sink(const graph::Stage& stage) { return stage.outputs.empty(); }

}  // namespace framelane::cuda
