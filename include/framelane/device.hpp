#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "framelane/api.hpp"

struct CUstream_st;

namespace framelane {

/// Where a pipeline computes.
struct Device {
  enum class Kind : std::uint8_t { automatic, cpu, cuda };

  Kind kind = Kind::automatic;
  int index = 0;

  static constexpr Device cpu() { return {Kind::cpu}; }
  static constexpr Device cuda(int index = 0) { return {Kind::cuda, index}; }

  bool operator==(const Device&) const = default;
};

/// A `cudaStream_t` or `CUstream` of the device's primary context. Null is CUDA's default stream.
using Stream = CUstream_st*;

/// Reads `auto`, `cpu`, `cuda` or `cuda:N`. Throws a UsageError for anything else.
[[nodiscard]] FRAMELANE_API Device parse_device(std::string_view text);
[[nodiscard]] FRAMELANE_API std::string name(Device device);
/// Why pipelines cannot run on the device, or an empty string if they can. Asking about a GPU starts CUDA.
[[nodiscard]] FRAMELANE_API std::string why_unusable(Device device);

}  // namespace framelane
