#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "framelane/api.hpp"
#include "framelane/format.hpp"

namespace framelane {

enum class Memory : std::uint8_t {
  host,
  pinned,  ///< Page-locked host memory, which a GPU copies several times faster.
  device,
};

/// Rows of bytes at any address and any stride. The stride is negative when the rows run bottom-up.
struct PlaneView {
  std::uint8_t* data = nullptr;
  std::ptrdiff_t stride = 0;
};

/// A frame in memory that someone else owns. A view that is passed as an input is only read.
struct FRAMELANE_API View {
  FrameType type;
  std::array<PlaneView, 3> planes{};
  Memory memory = Memory::host;

  /// The view of planes that follow each other from `data` on. `stride` is the first plane's, and the others' are
  /// in proportion; zero means no padding.
  [[nodiscard]] static View of(const FrameType& type, const void* data, std::ptrdiff_t stride = 0,
                               Memory memory = Memory::host);
};

/// A frame that owns its pixels, with rows padded for fast access. Copies share the pixels, which are freed with the
/// last of them, on whichever thread that is. A view of it does not keep them.
class FRAMELANE_API Frame {
 public:
  Frame() = default;
  /// The pixels start undefined. `gpu` is the CUDA device of pinned and device memory.
  explicit Frame(const FrameType& type, Memory memory = Memory::host, int gpu = 0);
  /// Pixels that live for as long as `owner` does.
  Frame(const View& view, std::shared_ptr<const void> owner) : view_(view), owner_(std::move(owner)) {}

  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] const FrameType& type() const { return view_.type; }
  operator const View&() const { return view_; }  // NOLINT(google-explicit-constructor): as string to string_view

 private:
  View view_;
  std::shared_ptr<const void> owner_;
};

/// Copies pixels between views of one format and size, in any kinds of memory, and waits until that is done.
FRAMELANE_API void copy(const View& from, const View& to);

}  // namespace framelane
