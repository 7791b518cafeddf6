#pragma once

#include <cstdint>
#include <vector>

#include "backend/cpu/program.hpp"

namespace framelane::cpu {

/// One row of one node.
struct Task {
  std::uint16_t node = 0;
  std::uint16_t y = 0;
  bool follows_row = false;
};

struct Schedule {
  /// Each row is made just before its first use, and a row that nothing uses is not made.
  std::vector<Task> tasks;
  /// For each track, how many rows its ring must hold.
  std::vector<int> ring_rows;
};

/// The work behind one of `strips` equal shares of the rows of every result. Strips do not depend on each other, so
/// neighbours both make the rows that both need.
[[nodiscard]] Schedule schedule(const Program& program, int strip, int strips);

}  // namespace framelane::cpu
