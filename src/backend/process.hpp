#pragma once

#include <pthread.h>

#include <atomic>

namespace framelane {

/// Remembers the process that made it. A forked child inherits neither threads nor CUDA, only the memory about them.
class Birthplace {
 public:
  [[nodiscard]] bool is_here() const { return forks_ == forks(); }

 private:
  /// Counted, since asking for the process's id is a system call.
  static int forks() {
    static std::atomic<int> count = 0;
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++count; });
    return count;
  }

  int forks_ = forks();
};

}  // namespace framelane
