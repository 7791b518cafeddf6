#pragma once

#include <map>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/schedule.hpp"

namespace framelane::cuda {

inline constexpr int most_warps = 16;

/// What depends on the frame's size and the GPU's. None of it is baked into a kernel.
struct Geometry {
  LaunchShape shape;
  int block_rows = 0;
  /// Whether the next kernel may start to move in while this one runs.
  bool make_way = false;
  /// Shared memory holds the tiles, then 256 words for each reduction, then each warp's staging. Offsets are in words.
  std::vector<int> tile_offsets;
  /// By the index of the reduction's stage.
  std::map<std::size_t, int> counts_offsets;
  int staging_offset = 0;
  int staging_words = 0;
};

/// Whether blocks of a useful height stay within a GPU's limits, even if every store and gather needs staging.
[[nodiscard]] bool fits_in_a_block(const std::vector<graph::Plane>& planes, const graph::Pass& pass,
                                   const Schedule& schedule);

/// Picks the height of a block that keeps the multiprocessors most evenly busy.
[[nodiscard]] Geometry choose_geometry(const std::vector<graph::Plane>& planes, const graph::Pass& pass,
                                       const Schedule& schedule, bool staging, int multiprocessors);

}  // namespace framelane::cuda
