#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <thread>
#include <vector>

#include "backend/process.hpp"

namespace framelane::cpu {

/// False in a child that was forked after oneTBB had started its threads, which may have held its locks just then.
inline bool has_workers() {
  static const Birthplace workers;
  return workers.is_here();
}

/// Calls `work` with each index below `count`, side by side.
template <class Work>
void for_each_piece([[maybe_unused]] tbb::task_arena& arena, int count, const Work& work) {
  if (count > 1 && has_workers()) {
#ifdef __SANITIZE_THREAD__
    // The sanitizer cannot see how a packaged oneTBB orders its threads.
    std::vector<std::jthread> threads;
    for (int piece = 0; piece < count; ++piece) threads.emplace_back(std::cref(work), piece);
#else
    arena.execute([&] { tbb::parallel_for(0, count, work, tbb::simple_partitioner()); });
#endif
  } else {
    for (int piece = 0; piece < count; ++piece) work(piece);
  }
}

}  // namespace framelane::cpu
