#include "backend/cuda/geometry.hpp"

#include <algorithm>
#include <cstdlib>

namespace framelane::cuda {
namespace {

using kernels::scaled;
using kernels::warp_size;

/// What every GPU gives a block without being asked for more.
constexpr unsigned most_shared_bytes = 48 * 1024;
constexpr int word_bytes = 4;

unsigned divide_up(int value, int divisor) { return static_cast<unsigned>((value + divisor - 1) / divisor); }

class Shapes {
 public:
  Shapes(const std::vector<graph::Plane>& planes, const graph::Pass& pass, const Schedule& schedule, bool staged_stores)
      : schedule_(schedule), halo_(std::ranges::max(schedule.phases, {}, &Phase::halo).halo()) {
    for (const graph::Stage& stage : pass) {
      if (!is_sink(stage)) continue;
      const graph::PlaneId id = stage.inputs.front();
      const graph::Plane& plane = planes[id];
      const Scale scale = schedule.values.at(id).scale;
      // Scaling one more than the size, and taking one off again, rounds a half up.
      covered_.width = std::max(covered_.width, scaled(plane.size.width + (scale.x > 0 ? 1 : 0), -scale.x));
      covered_.height = std::max(covered_.height, scaled(plane.size.height + (scale.y > 0 ? 1 : 0), -scale.y));
      if (stage.as<graph::Reduce>() != nullptr) {
        ++reductions_;
      } else if (staged_stores) {
        const int thread_bytes = 2 * schedule.registers(id) * static_cast<int>(stage.inputs.size()) * bytes_of(plane.depth);
        const int bytes = std::min(thread_bytes, kernels::most_staged_bytes) * warp_size + kernels::staging_slack;
        staging_words_ = std::max(staging_words_, bytes / word_bytes);
      }
    }
  }

  /// Lower blocks than this would compute more halo than twice their own rows.
  [[nodiscard]] int fewest_rows() const {
    return static_cast<int>(std::max(2U, divide_up(halo_ / 2, schedule_.strip_rows))) * schedule_.strip_rows;
  }

  [[nodiscard]] std::optional<Geometry> with_rows(int rows) const {
    Geometry geometry{.shape = {}, .block_rows = rows, .tile_offsets = {}, .staging_words = staging_words_};
    geometry.counts_offset = place_tiles(rows, geometry.tile_offsets);
    geometry.staging_offset = geometry.counts_offset + reductions_ * 256;
    const int warps = (rows + halo_) / schedule_.strip_rows;
    const int columns = (warp_size - schedule_.left_lanes - schedule_.right_lanes) * kernels::thread_columns;
    geometry.shape = {
        .blocks = {divide_up(covered_.width, columns), divide_up(covered_.height, rows)},
        .threads = {warp_size, static_cast<unsigned>(warps)},
        .shared_bytes = static_cast<unsigned>((geometry.staging_offset + warps * staging_words_) * word_bytes)};
    if (warps > most_warps || geometry.shape.shared_bytes > most_shared_bytes) return std::nullopt;
    return geometry;
  }

  /// The rows that the busiest multiprocessor computes, in all phases.
  [[nodiscard]] long cost(const Geometry& geometry, int multiprocessors) const {
    long rows = 0;
    for (const Phase& phase : schedule_.phases) rows += geometry.block_rows + phase.halo();
    return rows * divide_up(static_cast<int>(geometry.shape.blocks[0] * geometry.shape.blocks[1]), multiprocessors);
  }

 private:
  /// Puts each tile at the lowest offset that no tile of the same phases takes, and returns the words used.
  int place_tiles(int rows, std::vector<int>& offsets) const {
    const std::vector<Tile>& tiles = schedule_.tiles;
    std::vector<int> ends;
    for (const Tile& tile : tiles) {
      const int height = scaled(rows + schedule_.phases[tile.written].halo(), schedule_.values.at(tile.plane).scale.y);
      const int words = height * warp_size * schedule_.registers(tile.plane);
      int offset = 0;
      for (std::size_t other = 0; other < offsets.size();) {
        const bool together = tiles[other].written <= tile.last_read && tile.written <= tiles[other].last_read;
        if (together && offset < ends[other] && offsets[other] < offset + words) {
          offset = ends[other];
          other = 0;
        } else {
          ++other;
        }
      }
      offsets.push_back(offset);
      ends.push_back(offset + words);
    }
    return ends.empty() ? 0 : std::ranges::max(ends);
  }

  const Schedule& schedule_;
  int halo_;
  Size covered_;
  int reductions_ = 0;
  int staging_words_ = 0;
};

}  // namespace

bool fits_in_a_block(const std::vector<graph::Plane>& planes, const graph::Pass& pass, const Schedule& schedule) {
  const Shapes shapes(planes, pass, schedule, true);
  return shapes.with_rows(shapes.fewest_rows()).has_value();
}

Geometry choose_geometry(const std::vector<graph::Plane>& planes, const graph::Pass& pass, const Schedule& schedule,
                         bool staged_stores, int multiprocessors) {
  const Shapes shapes(planes, pass, schedule, staged_stores);
  Geometry best = shapes.with_rows(shapes.fewest_rows()).value();
  if (const char* rows = std::getenv("FL_TH")) return shapes.with_rows(std::atoi(rows)).value();
  if (schedule.tiles.empty()) return shapes.with_rows(4 * schedule.strip_rows).value_or(best);
  for (int rows = best.block_rows; const auto geometry = shapes.with_rows(rows); rows += schedule.strip_rows) {
    if (shapes.cost(*geometry, multiprocessors) < shapes.cost(best, multiprocessors)) best = *geometry;
  }
  return best;
}

}  // namespace framelane::cuda
