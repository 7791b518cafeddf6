#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "framelane/frame.hpp"

namespace framelane::io {

/// Recycles buffers that are made for frames of one type. It grows to the most that are in use at once, which the
/// queues bound, and starts afresh when the type changes. One thread takes; any thread may let go, at any time.
template <class Item>
class Pool {
 public:
  /// An idle item, or else the one that `make` returns. It is idle again when its last owner lets go.
  template <class Make>
  [[nodiscard]] std::shared_ptr<Item> take(const FrameType& type, Make make) {
    if (!shelf_ || shelf_->type != type) shelf_ = std::make_shared<Shelf>(type);
    Item* item = shelf_->take_idle();
    if (item == nullptr) item = shelf_->add(make());
    return {item, [shelf = shelf_](Item* used) { shelf->put_back(used); }};
  }

 private:
  struct Shelf {
    explicit Shelf(const FrameType& frame_type) : type(frame_type) {}

    Item* take_idle() {
      const std::scoped_lock lock(mutex);
      if (idle.empty()) return nullptr;
      Item* item = idle.back();
      idle.pop_back();
      return item;
    }

    Item* add(Item item) {
      const std::scoped_lock lock(mutex);
      idle.reserve(all.size() + 1);  // So that putting back, which happens in destructors, cannot fail.
      return all.emplace_back(std::make_unique<Item>(std::move(item))).get();
    }

    void put_back(Item* item) {
      const std::scoped_lock lock(mutex);
      idle.push_back(item);
    }

    FrameType type;
    std::mutex mutex;
    std::vector<std::unique_ptr<Item>> all;
    std::vector<Item*> idle;
  };

  std::shared_ptr<Shelf> shelf_;
};

/// Recycled frames in one kind of memory.
class FramePool {
 public:
  explicit FramePool(Memory memory = Memory::host, int gpu = 0) : memory_(memory), gpu_(gpu) {}

  [[nodiscard]] Frame take(const FrameType& type) {
    const std::shared_ptr<Frame> frame = frames_.take(type, [&] { return Frame(type, memory_, gpu_); });
    return {frame->view(), frame};
  }

 private:
  Memory memory_;
  int gpu_;
  Pool<Frame> frames_;
};

}  // namespace framelane::io
