#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "streams.hpp"

namespace framelane::python {

/// GPU memory for a result, which remembers who may still have work queued on it when its last owner lets go.
///
/// If that is one stream, the same stream can have it again at once. Otherwise it waits on a shelf with others until
/// one wait for the whole GPU frees them all. Asking the streams themselves would not do, since they may be gone.
class Block {
 public:
  /// For work on this stream. Any thread may let go of it, without the GIL.
  [[nodiscard]] static std::shared_ptr<Block> take(std::size_t bytes, int gpu, Stream stream);

  [[nodiscard]] std::uint8_t* data() const { return memory_.get(); }
  [[nodiscard]] int gpu() const { return gpu_; }
  /// The one that it was taken for.
  [[nodiscard]] Stream stream() const { return stream_; }
  /// Says that other streams use it too.
  void share() { users_ = Users::several; }

 private:
  class Shelf;
  enum class Users : std::uint8_t { none, own_stream, several };

  Block(std::size_t bytes, int gpu);

  std::shared_ptr<std::uint8_t> memory_;
  std::size_t bytes_;
  int gpu_;
  Stream stream_ = nullptr;
  Users users_ = Users::none;
};

}  // namespace framelane::python
