#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

namespace framelane::runtime {

/// Passes frames from one thread to another, and holds the first back when it is a few frames ahead.
template <class Item>
class Queue {
 public:
  /// Waits for room; an empty queue has room for anything. Returns false, and drops the item, once it is closed.
  bool push(Item item, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock,
                  [&] { return closed_ || count_ == 0 || (count_ < ring_.size() && bytes_ + bytes <= max_bytes); });
    if (closed_) return false;
    ring_[(first_ + count_++) % ring_.size()] = {std::move(item), bytes};
    bytes_ += bytes;
    changed_.notify_all();
    return true;
  }

  /// Waits for an item. Nothing means that the queue is closed and empty.
  [[nodiscard]] std::optional<Item> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || count_ > 0; });
    if (count_ == 0) return std::nullopt;
    Entry entry = std::exchange(ring_[first_], {});
    first_ = (first_ + 1) % ring_.size();
    --count_;
    bytes_ -= entry.bytes;
    changed_.notify_all();
    return std::move(entry.item);
  }

  /// Either side may close it. What it holds can still be popped.
  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  static constexpr std::size_t max_bytes = std::size_t{128} << 20;

  struct Entry {
    Item item{};
    std::size_t bytes = 0;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Entry, 4> ring_{};
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace framelane::runtime
