#include "block.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "framelane/error.hpp"
#include "framelane/gpu.hpp"

namespace framelane::python {
namespace {

/// With this much idle but perhaps still in use, waiting for the GPU is better than allocating more.
constexpr std::size_t most_waiting_blocks = 32;
constexpr std::size_t most_waiting_bytes = std::size_t{256} << 20;
/// Past this, idle memory goes back to the GPU for others to use.
constexpr std::size_t most_idle_bytes = std::size_t{1} << 30;

}  // namespace

/// One GPU's idle blocks.
class Block::Shelf {
 public:
  explicit Shelf(int gpu) : gpu_(gpu) {}

  static Shelf& of(int gpu) {
    static std::mutex mutex;
    // Never destroyed, since a consumer may let go of a block after Python has shut down.
    static auto& shelves = *new std::map<int, Shelf>;
    const std::scoped_lock lock(mutex);
    return shelves.try_emplace(gpu, gpu).first->second;
  }

  Block take(std::size_t bytes, Stream stream) {
    const std::scoped_lock lock(mutex_);
    const auto find = [&] {
      return std::ranges::find_if(idle_, [&](const Block& block) {
        const bool is_in_order = block.users_ == Users::own_stream && are_one(block.stream_, stream);
        return block.bytes_ == bytes && (block.users_ == Users::none || is_in_order);
      });
    };
    auto found = find();
    if (found == idle_.end() && is_worth_settling()) {
      settle();
      found = find();
      if (found == idle_.end()) clear();
    }
    if (found == idle_.end()) return allocate(bytes);
    Block block = std::move(*found);
    idle_.erase(found);
    idle_bytes_ -= bytes;
    return block;
  }

  void put_back(Block block) noexcept {
    const std::scoped_lock lock(mutex_);
    idle_bytes_ += block.bytes_;
    idle_.push_front(std::move(block));
    try {
      if (idle_bytes_ > most_idle_bytes) give_back();
    } catch (const Error&) {  // The GPU is broken or shutting down, which the next call reports.
    }
  }

 private:
  Block allocate(std::size_t bytes) {
    try {
      return {bytes, gpu_};
    } catch (const Error&) {  // Idle blocks of other sizes may have the room.
      give_back();
      return {bytes, gpu_};
    }
  }

  void give_back() {
    settle();
    clear();
  }

  [[nodiscard]] bool is_worth_settling() const {
    std::size_t blocks = 0;
    std::size_t bytes = 0;
    for (const Block& block : idle_) {
      if (block.users_ == Users::none) continue;
      ++blocks;
      bytes += block.bytes_;
    }
    return blocks >= most_waiting_blocks || bytes >= most_waiting_bytes;
  }

  void settle() {
    wait_for_gpu(gpu_);
    for (Block& block : idle_) block.users_ = Users::none;
  }

  void clear() {
    idle_.clear();
    idle_bytes_ = 0;
  }

  int gpu_;
  std::mutex mutex_;
  std::list<Block> idle_;
  std::size_t idle_bytes_ = 0;
};

Block::Block(std::size_t bytes, int gpu) : memory_(allocate_on_gpu(bytes, gpu)), bytes_(bytes), gpu_(gpu) {}

std::shared_ptr<Block> Block::take(std::size_t bytes, int gpu, Stream stream) {
  Shelf& shelf = Shelf::of(gpu);
  auto block = std::make_unique<Block>(shelf.take(bytes, stream));
  block->stream_ = stream;
  block->users_ = Users::own_stream;
  return {block.release(), [&shelf](Block* used) { shelf.put_back(std::move(*std::unique_ptr<Block>(used))); }};
}

}  // namespace framelane::python
