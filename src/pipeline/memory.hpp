#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "framelane/device.hpp"
#include "framelane/frame.hpp"

namespace framelane {

/// The stride of memory that framelane owns: whole cache lines, so that rows can be read in aligned vectors.
[[nodiscard]] std::size_t padded_stride(const PlaneShape& shape);

[[nodiscard]] std::shared_ptr<std::uint8_t> allocate(std::size_t bytes, Memory memory, int gpu);
/// In the device's own memory, and zero by the time the call returns. Null for no bytes.
[[nodiscard]] std::shared_ptr<std::uint8_t> allocate_zeroed(std::size_t bytes, Device device);

/// Throws a UsageError for a size past the limits, a missing plane, or rows that run into each other.
void check_view(const View& view);

/// The chosen device or, for automatic, the one where the view lives.
[[nodiscard]] Device device_for(const View& view, Device chosen);

/// Whether two views may share a byte. Side-by-side parts of one picture do not.
[[nodiscard]] bool overlap(const View& a, const View& b);

}  // namespace framelane
