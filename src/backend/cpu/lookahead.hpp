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

    void before_task(std::size_t task) {
      for (std::size_t bytes = lookahead_.lines_[task] * line_bytes; bytes > 0;) {
        if (next_ == end_) open(lookahead_.rows_[opened_++]);
        const std::size_t stop = std::min(next_ + bytes, end_);
        bytes -= stop - next_;
        for (; next_ < stop; next_ += line_bytes) __builtin_prefetch(row_ + next_);
      }
    }

   private:
    void open(const Row& row) {
      row_ = rings_[row.track].row(row.y);
      next_ = 0;
      end_ = row.lines * line_bytes;
    }

    const Lookahead& lookahead_;
    std::span<const Ring> rings_;
    std::size_t opened_ = 0;
    const std::uint8_t* row_ = nullptr;
    std::size_t next_ = 0;
    std::size_t end_ = 0;
  };

 private:
  /// In the order of first use.
  std::vector<Row> rows_;
  /// For each task, how many lines to ask for.
  std::vector<int> lines_;
};

}  // namespace framelane::cpu
