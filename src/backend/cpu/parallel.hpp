#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "backend/process.hpp"

namespace framelane::cpu {

/// False in a child that was forked after oneTBB had started its threads, which may have held its locks just then.
inline bool has_workers() {
  static const Birthplace workers;
  return workers.is_here();
}

/// Calls `work` with each index below `count`, side by side.
template <class Work>
void for_each_piece(tbb::task_arena& arena, int count, const Work& work) {
  if (count > 1 && has_workers()) {
    arena.execute([&] { tbb::parallel_for(0, count, work, tbb::simple_partitioner()); });
  } else {
    for (int piece = 0; piece < count; ++piece) work(piece);
  }
}

}  // namespace framelane::cpu
