#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/sources/cameras/timeline.hpp"
#include "io/sources/cameras/v4l2/device.hpp"

namespace framelane::io::v4l2 {

/// The driver's buffers, mapped and being filled. Closing the device, which must outlive this, stops that.
class Stream {
 public:
  /// A filled buffer, which is ours until it is given back.
  struct Buffer {
    std::uint32_t index = 0;
    Stamp stamp{};
    bool is_flagged_as_damaged = false;
    /// What the driver wrote, in each of the buffer's memory planes.
    std::vector<std::span<std::uint8_t>> parts{};
  };

  explicit Stream(const Device& device);

  /// Nothing if none is filled in that time. Throws an Error if none ever will be.
  [[nodiscard]] std::optional<Buffer> take(std::chrono::milliseconds patience);
  void give_back(const Buffer& buffer) { queue(buffer.index); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::uint8_t* start) const;
  };
  using Mapping = std::unique_ptr<std::uint8_t, Unmap>;

  [[nodiscard]] std::vector<Mapping> map(std::uint32_t index) const;
  void queue(std::uint32_t index);

  const Device& device_;
  /// For each buffer, its memory planes.
  std::vector<std::vector<Mapping>> buffers_;
};

}  // namespace framelane::io::v4l2
