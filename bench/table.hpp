#pragma once

#include <span>

#include "measure.hpp"

namespace framelane::bench {

struct TableOptions {
  /// Prints the rows at the end, from the lowest ratio up, and then sums them up.
  bool sorted = false;
  /// Also times each pipeline as `framelane bench` does.
  bool cross_check = false;
};

/// Measures each case, prints a row for it, and returns whether every check passed.
bool print_table(const Rig& rig, std::span<const Case> jobs, const Scene& scene, TableOptions options);

}  // namespace framelane::bench
