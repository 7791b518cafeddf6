#pragma once

#include <cstdint>
#include <optional>

#include "dlpack.hpp"
#include "framelane/device.hpp"

namespace framelane::python {

/// Where an array lives, and where its owner queues work on it.
struct Place {
  /// None for the host.
  std::optional<int> gpu{};
  Stream stream = nullptr;
  /// False if the stream only follows the owner's, which is then free to change the array as soon as a call returns.
  bool is_owners_stream = true;
};

/// From a stream's address, or from the number that DLPack has for it.
[[nodiscard]] inline Stream stream_of(std::intptr_t number) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return number == dlpack::default_stream ? nullptr : reinterpret_cast<Stream>(number);
}

[[nodiscard]] inline std::intptr_t number_of(Stream stream) {
  return stream == nullptr ? dlpack::default_stream : reinterpret_cast<std::intptr_t>(stream);
}

/// Whether work on the two is sure to run in the order in which it was queued. One number means each thread's own.
[[nodiscard]] inline bool are_one(Stream a, Stream b) { return a == b && number_of(a) != dlpack::thread_stream; }

}  // namespace framelane::python
