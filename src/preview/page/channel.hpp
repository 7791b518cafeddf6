#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "io/sinks/sink.hpp"

namespace framelane::preview {

/// One output's newest frame, for any number of clients. It is encoded only if one of them asks for it, and once.
class Channel {
 public:
  using File = std::shared_ptr<const std::vector<std::uint8_t>>;

  explicit Channel(io::Outlet& outlet) : outlet_(outlet) {}

  [[nodiscard]] std::unique_ptr<io::Sink> make_sink();
  /// Waits for a frame after number `seen`, which it then updates, but no longer than `patience`. Returns the newest
  /// frame either way, or null if there is none or the channel has been closed.
  [[nodiscard]] File next(std::int64_t& seen, Seconds patience);
  void close();

 private:
  struct Shot {
    /// Let go once it is a file, so that a slow client holds none of the pipeline's buffers.
    io::Picture picture{};
    std::once_flag encoded{};
    File file{};
  };

  void post(const io::Picture& picture);

  io::Outlet& outlet_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Shot> newest_;
  std::int64_t number_ = 0;
  bool is_closed_ = false;
};

}  // namespace framelane::preview
