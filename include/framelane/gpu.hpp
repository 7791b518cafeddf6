#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "framelane/api.hpp"
#include "framelane/device.hpp"

/// What a program that does not link CUDA needs to share memory with one that does. `gpu` is the N of `cuda:N`.
namespace framelane {

/// The bytes start undefined. No work may be using them when their last owner goes.
[[nodiscard]] FRAMELANE_API std::shared_ptr<std::uint8_t> allocate_on_gpu(std::size_t bytes, int gpu);
/// Waits for all that this process has queued there, on every stream.
FRAMELANE_API void wait_for_gpu(int gpu);

/// A place in a stream's work. Any thread may use it.
class FRAMELANE_API Fence {
 public:
  explicit Fence(int gpu);
  Fence(Fence&&) noexcept;
  Fence& operator=(Fence&&) noexcept;
  ~Fence();

  /// Moves it to the end of what is queued on the stream now.
  void place(Stream stream);
  /// Makes later work on the stream wait for the work before it.
  void hold(Stream stream) const;
  /// Returns when the work before it is done.
  void wait() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framelane
