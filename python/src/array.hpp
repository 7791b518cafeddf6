#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "dlpack.hpp"
#include "framelane/frame.hpp"

/// How frames and n-dimensional arrays stand for each other. It knows nothing of Python.
namespace framelane::python {

/// Numbers in memory that someone else owns.
struct Array {
  /// A batch of pictures with channels.
  static constexpr int most_axes = 4;
  using Axes = std::array<std::int64_t, most_axes>;

  std::uint8_t* data = nullptr;
  Memory memory = Memory::host;
  dlpack::DataType number{};
  int rank = 0;
  /// Zero past the rank.
  Axes shape{};
  /// In bytes.
  Axes strides{};

  /// The part at this index of the first axis.
  [[nodiscard]] Array operator[](std::int64_t index) const;
  /// Whether it has the same shape and type of number.
  [[nodiscard]] bool is_like(const Array& other) const {
    return rank == other.rank && shape == other.shape && number == other.number;
  }
  /// Sets the strides of an array with no gaps, and returns its bytes.
  std::size_t make_compact();
};

/// What a caller has said of an array.
struct Description {
  /// Otherwise the shape and the type of number decide.
  std::optional<Format> format{};
  Colour colour{};
  bool channels_first = false;
};

/// Whether the spans from their first bytes to their last meet.
[[nodiscard]] bool may_share_memory(const Array& a, const Array& b);

/// Such as `uint8`.
[[nodiscard]] std::string name(dlpack::DataType number);
/// Such as `480x640x3 uint8`.
[[nodiscard]] std::string name(const Array& array);

/// The shape and number of an array that holds one such frame, or a batch of them. It has no data or strides.
[[nodiscard]] Array array_for(const FrameType& type, std::optional<std::int64_t> count = {});
/// The frame that an array holds. Throws a UsageError if it cannot be one. A channel axis of 1 is taken out of it.
[[nodiscard]] FrameType type_of(Array& array, const Description& description);
/// For an array with the shape of `array_for`. Nothing unless the samples of each row follow each other.
[[nodiscard]] std::optional<View> view_of(const Array& array, const FrameType& type);
/// From one compact array of a picture or a batch to another, which may have room for more. It waits until that is
/// done.
void copy_pictures(const Array& from, const Array& to, const FrameType& type);

}  // namespace framelane::python
