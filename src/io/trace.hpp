#pragma once

#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "io/file.hpp"
#include "io/picture.hpp"

namespace framelane::io {

/// A timeline in Chrome's trace event format, which Perfetto opens. A thread of its own writes it as it grows, and it
/// opens even if the program is killed. Any thread may add to it.
class Trace {
 public:
  using Place = Trail::Place;
  /// A thread or a stream, and which of its kind.
  using Row = std::pair<std::string, int>;

  /// The file and the context must outlive it. Its times count from `origin`.
  Trace(File& file, Clock::time_point origin, Context& context);
  ~Trace();

  /// A slice, with an arrow to it from the frame's last one. The frame may be null.
  Place add(const std::string& name, const Row& row, Span span, const Tags* frame);
  /// Completes the file, and throws if any of it could not be written.
  void finish();

 private:
  struct RowState {
    int id = 0;
    Clock::time_point free_from{};
  };

  [[nodiscard]] RowState& state_of(const Row& row);
  [[nodiscard]] double microseconds(Clock::time_point time) const;
  void write_all(File& file);
  void close();

  Clock::time_point origin_;
  Context& context_;
  std::mutex mutex_;
  std::condition_variable closing_;
  std::map<Row, RowState> rows_;
  std::int64_t arrows_ = 0;
  std::string unwritten_;
  bool is_closed_ = false;
  /// Last, because destroying it waits for the thread.
  std::future<void> writer_;
};

}  // namespace framelane::io
