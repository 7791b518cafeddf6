#pragma once

#include <optional>
#include <span>
#include <vector>

#include "backend/cuda/driver.hpp"

namespace framelane {

/// Room for a result whose length only the device knows. Its start is written straight into host memory, and the rest,
/// which is seldom needed, is fetched if it is.
class Parcel {
 public:
  /// The planes of the view that an output is bound to. The spill comes first, since that is the one whose GPU is
  /// checked.
  enum Part : std::uint8_t { spill_part, near_part };

  Parcel() = default;
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;
  ~Parcel();

  /// Drops the last result, and returns a view of `type` whose planes are the parts.
  [[nodiscard]] View open(const FrameType& type, std::size_t near_bytes, std::size_t all_bytes, Device device);
  /// Says that the result has been computed, or queued on this stream.
  void close(Stream stream);
  /// Its first bytes, once they are there.
  [[nodiscard]] std::span<const std::uint8_t> read(std::size_t bytes);
  [[nodiscard]] std::size_t capacity() const { return all_bytes_; }

 private:
  void wait();

  Device device_;
  std::size_t near_bytes_ = 0;
  std::size_t all_bytes_ = 0;
  std::shared_ptr<std::uint8_t> near_;
  std::shared_ptr<std::uint8_t> spill_;
  std::optional<cuda::Event> done_;
  bool is_pending_ = false;
  /// A result that outgrew the near part.
  std::vector<std::uint8_t> whole_;
};

}  // namespace framelane
