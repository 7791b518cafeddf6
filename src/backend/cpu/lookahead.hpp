#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "backend/cpu/schedule.hpp"

namespace framelane::cpu {

/// Asks for the buffers' rows shortly before a strip needs them, a few cache lines before each task. Left alone, the
/// processor would wait for memory in the nodes that touch buffers, and leave memory idle in all the others.
class Lookahead {
  struct Row {
    TrackId track = 0;
    int y = 0;
    std::size_t lines = 0;
  };

 public:
  Lookahead(const Program& program, const std::vector<Task>& tasks);

  /// The progress through one frame.
  class Cursor {
   public:
    Cursor(const Lookahead& lookahead, std::span<const Ring> rings) : lookahead_(lookahead), rings_(rings) {}

    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() { due_ = {}; }

    void before_task(std::size_t task) {
      std::size_t bytes = lookahead_.lines_[task] * line_bytes;
      if (!lookahead_.is_spread_) {
        while (bytes > 0) take(bytes, bytes).fetch_all();
        return;
      }
      for (Due& due : due_) due.fetch_all();
      // A share may end in another row.
      const std::size_t half = lines_for(bytes / 2) * line_bytes;
      for (std::size_t part = 0; bytes > 0; ++part) {
        due_[part % 2].fetch_all();
        due_[part % 2] = take(bytes, part == 0 && rest_.end - rest_.next >= bytes ? half : bytes);
      }
    }

   private:
    /// Up to `most` of the `left` bytes, from one row.
    Due take(std::size_t& left, std::size_t most) {
      if (rest_.next == rest_.end) {
        const Row& row = lookahead_.rows_[opened_++];
        rest_ = {rings_[row.track].row(row.y), 0, row.lines * line_bytes};
      }
      const Due taken{rest_.row, rest_.next, std::min(rest_.next + most, rest_.end)};
      left -= taken.end - taken.next;
      rest_.next = taken.end;
      return taken;
    }

    const Lookahead& lookahead_;
    std::span<const Ring> rings_;
    std::array<Due, 2>& due_ = due_soon;
    std::size_t opened_ = 0;
    Due rest_;
  };

 private:
  /// Whether the tasks' shares are so large that their row functions take them over.
  bool is_spread_ = false;
  /// In the order of first use.
  std::vector<Row> rows_;
  /// For each task, how many lines to ask for.
  std::vector<int> lines_;
};

}  // namespace framelane::cpu
