#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "io/picture.hpp"

namespace framelane::io {

/// What a queue does with a frame for which it has no room.
enum class WhenFull : std::uint8_t { waits, drops_it, drops_oldest };

struct QueueLimits {
  WhenFull when_full = WhenFull::waits;
  std::size_t frames = 4;
  /// An empty queue has room for anything.
  std::size_t bytes = std::size_t{128} << 20;
};

/// Passes frames from one thread to another. An item has `tags`, and a dropped one's sound goes on with the next.
template <class Item>
class Queue {
 public:
  /// Is told of each dropped frame, and must not use the queue.
  using Counter = std::function<void(const Tags&)>;

  explicit Queue(QueueLimits limits, Counter count_drop = {})
      : limits_(limits), count_drop_(std::move(count_drop)), ring_(limits.frames) {}

  enum class Outcome : std::uint8_t { queued, dropped, closed };

  Outcome push(Item item, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    if (limits_.when_full == WhenFull::waits) changed_.wait(lock, [&] { return closed_ || has_room(bytes); });
    if (closed_) return Outcome::closed;
    while (limits_.when_full == WhenFull::drops_oldest && !has_room(bytes)) drop_first();
    if (!has_room(bytes)) {
      drop(item.tags, left_behind_);
      return Outcome::dropped;
    }
    item.tags.sound = joined(std::exchange(left_behind_, nullptr), std::move(item.tags.sound));
    ring_[(first_ + count_++) % ring_.size()] = {std::move(item), bytes};
    bytes_ += bytes;
    lock.unlock();
    changed_.notify_all();
    return Outcome::queued;
  }

  /// Drops an item that would have been next.
  void pass_over(const Item& item) {
    const std::scoped_lock lock(mutex_);
    drop(item.tags, left_behind_);
  }

  /// Waits for an item. Nothing means that the queue is closed and empty.
  [[nodiscard]] std::optional<Item> pop(bool only_the_newest = false) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || count_ > 0; });
    if (count_ == 0) return std::nullopt;
    while (only_the_newest && count_ > 1) drop_first();
    Item item = take_first();
    item.tags.sound = joined(std::exchange(left_ahead_, nullptr), std::move(item.tags.sound));
    changed_.notify_all();
    return item;
  }

  /// Sleeps until there is something to pop, or until then. Returns whether there is.
  [[nodiscard]] bool wait_until(Clock::time_point then) {
    std::unique_lock lock(mutex_);
    return changed_.wait_until(lock, then, [&] { return closed_ || count_ > 0; });
  }

  /// The same, but awake, which saves the tens of microseconds that waking takes.
  void spin_until(Clock::time_point then) const {
    while (count_ == 0 && Clock::now() < then) continue;
  }

  /// Either side may close it. What it holds can still be popped.
  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  /// Uses every item to the end. If that throws, the queue is closed, and the item and all after it are dropped.
  template <class Use>
  void drain(Use use) {
    while (std::optional<Item> item = pop()) {
      try {
        use(*item);
      } catch (...) {
        close();
        pass_over(*item);
        while (const std::optional<Item> rest = pop()) pass_over(*rest);
        throw;
      }
    }
  }

  /// The sound of the frames that were dropped at the end, and then `rest`.
  [[nodiscard]] std::shared_ptr<const Sound> sound_left(std::shared_ptr<const Sound> rest) {
    const std::scoped_lock lock(mutex_);
    return joined(left_behind_, std::move(rest));
  }

 private:
  struct Entry {
    Item item{};
    std::size_t bytes = 0;
  };

  [[nodiscard]] bool has_room(std::size_t bytes) const {
    return count_ == 0 || (count_ < ring_.size() && bytes_ + bytes <= limits_.bytes);
  }

  Item take_first() {
    Entry entry = std::exchange(ring_[first_], {});
    first_ = (first_ + 1) % ring_.size();
    --count_;
    bytes_ -= entry.bytes;
    return std::move(entry.item);
  }

  void drop_first() { drop(take_first().tags, left_ahead_); }

  void drop(const Tags& tags, std::shared_ptr<const Sound>& left) {
    left = joined(std::move(left), tags.sound);
    if (count_drop_) count_drop_(tags);
  }

  QueueLimits limits_;
  Counter count_drop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Entry> ring_;
  std::size_t first_ = 0;
  std::atomic<std::size_t> count_ = 0;
  std::size_t bytes_ = 0;
  /// The sound of the frames that were dropped before the first one here, and after the last.
  std::shared_ptr<const Sound> left_ahead_;
  std::shared_ptr<const Sound> left_behind_;
  bool closed_ = false;
};

}  // namespace framelane::io
