#include "backend/cuda/geometry.hpp"

#include <algorithm>
#include <utility>

namespace framelane::cuda {
namespace {

using kernels::scaled;
using kernels::warp_size;

/// What every GPU gives a block without being asked for more.
constexpr unsigned most_shared_bytes = 48 * 1024;
constexpr int word_bytes = 4;
/// Adding a block's histogram to the frame's takes about as long as counting this many rows.
constexpr int histogram_rows = 32;
constexpr int most_resident_warps = 64;

unsigned divide_up(int value, int divisor) { return static_cast<unsigned>((value + divisor - 1) / divisor); }

int blocks_of(const Geometry& geometry) {
  return static_cast<int>(geometry.shape.blocks[0] * geometry.shape.blocks[1]);
}

class Shapes {
 public:
  Shapes(const std::vector<graph::Plane>& planes, const graph::Pass& pass, const Schedule& schedule, bool staging)
      : schedule_(schedule), halo_(std::ranges::max(schedule.phases, {}, &Phase::halo).halo()) {
    for (std::size_t i = 0; i < pass.size(); ++i) {
      const graph::Stage& stage = pass[i];
      if (staging && reads_memory(stage)) {
        staging_words_ = std::max(staging_words_, schedule.registers(stage.outputs.front()) * warp_size);
      }
      if (!is_sink(stage)) continue;
      const graph::PlaneId id = stage.inputs.front();
      const graph::Plane& plane = planes[id];
      const Scale scale = schedule.values.at(id).scale;
      // Scaling one more than the size, and taking one off again, rounds a half up.
      covered_.width = std::max(covered_.width, scaled(plane.size.width + (scale.x > 0 ? 1 : 0), -scale.x));
      covered_.height = std::max(covered_.height, scaled(plane.size.height + (scale.y > 0 ? 1 : 0), -scale.y));
      if (stage.as<graph::Reduce>() != nullptr) {
        reductions_.push_back(i);
      } else if (staging) {
        const int thread_bytes =
            2 * schedule.registers(id) * static_cast<int>(stage.inputs.size()) * bytes_of(plane.depth);
        const int bytes = std::min(thread_bytes, kernels::most_staged_bytes) * warp_size + kernels::staging_slack;
        staging_words_ = std::max(staging_words_, bytes / word_bytes);
      }
    }
  }

  /// Lower blocks than this would compute more halo than twice their own rows.
  [[nodiscard]] int fewest_rows() const {
    return static_cast<int>(std::max(1U, divide_up(halo_ / 2, schedule_.strip_rows))) * schedule_.strip_rows;
  }

  [[nodiscard]] std::optional<Geometry> with_rows(int rows) const {
    Geometry geometry;
    geometry.block_rows = rows;
    geometry.staging_words = staging_words_;
    geometry.staging_offset = place_tiles(rows, geometry.tile_offsets);
    for (const std::size_t stage : reductions_) {
      geometry.counts_offsets[stage] = std::exchange(geometry.staging_offset, geometry.staging_offset + 256);
    }
    const int warps = (rows + halo_) / schedule_.strip_rows;
    const int columns = (warp_size - schedule_.left_lanes - schedule_.right_lanes) * kernels::thread_columns;
    geometry.shape = {
        .blocks = {divide_up(covered_.width, columns), divide_up(covered_.height, rows)},
        .threads = {warp_size, static_cast<unsigned>(warps)},
        .shared_bytes = static_cast<unsigned>((geometry.staging_offset + warps * staging_words_) * word_bytes)};
    if (warps > most_warps || geometry.shape.shared_bytes > most_shared_bytes) return std::nullopt;
    return geometry;
  }

  [[nodiscard]] bool warps_cooperate() const { return !schedule_.tiles.empty() || !reductions_.empty(); }

  /// The rows that the busiest multiprocessor computes, in all phases.
  [[nodiscard]] long cost(const Geometry& geometry, int multiprocessors) const {
    long rows = std::ssize(reductions_) * histogram_rows;
    for (const Phase& phase : schedule_.phases) rows += geometry.block_rows + phase.halo();
    return rows * divide_up(blocks_of(geometry), multiprocessors);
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
  std::vector<std::size_t> reductions_;
  int staging_words_ = 0;
};

Geometry jpeg_geometry(const kernels::JpegShape& shape, Size size) {
  using kernels::JpegShared;
  Geometry geometry;
  geometry.shape = {
      .blocks = {static_cast<unsigned>(shape.intervals({size.width, size.height})), 1},
      .threads = {warp_size, kernels::jpeg_warps},
      .shared_bytes = shape.most_blocks() == 96 ? unsigned{sizeof(JpegShared<96>)} : unsigned{sizeof(JpegShared<128>)},
      .early_start = true};
  return geometry;
}

}  // namespace

bool fits_in_a_block(const std::vector<graph::Plane>& planes, const graph::Pass& pass, const Schedule& schedule) {
  if (schedule.jpeg) return true;
  const Shapes shapes(planes, pass, schedule, true);
  return shapes.with_rows(shapes.fewest_rows()).has_value();
}

Geometry choose_geometry(const std::vector<graph::Plane>& planes, const graph::Pass& pass, const Schedule& schedule,
                         bool staging, int multiprocessors) {
  if (schedule.jpeg) return jpeg_geometry(*schedule.jpeg, planes[pass.back().inputs.front()].size);
  const Shapes shapes(planes, pass, schedule, staging);
  Geometry best = shapes.with_rows(shapes.fewest_rows()).value();
  if (shapes.warps_cooperate()) {
    for (int rows = best.block_rows; const auto geometry = shapes.with_rows(rows); rows += schedule.strip_rows) {
      if (shapes.cost(*geometry, multiprocessors) < shapes.cost(best, multiprocessors)) best = *geometry;
    }
  } else if (const auto fours = shapes.with_rows(4 * schedule.strip_rows);
             fours && blocks_of(*fours) >= 2 * multiprocessors) {
    best = *fours;
  }
  // After a kernel that leaves places free, the next one would crowd into those and load the GPU unevenly.
  best.make_way = blocks_of(best) * static_cast<int>(best.shape.threads[1]) > most_resident_warps * multiprocessors;
  best.shape.early_start = true;
  return best;
}

}  // namespace framelane::cuda
