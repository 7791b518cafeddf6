#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <ostream>
#include <vector>

#include "framelane/frame.hpp"

namespace framelane {

std::ostream& operator<<(std::ostream& out, Format format);
std::ostream& operator<<(std::ostream& out, Size size);
std::ostream& operator<<(std::ostream& out, const FrameType& type);

namespace test {

/// Noise over all the values that the format allows. One seed gives the same pixels everywhere.
[[nodiscard]] Frame random_frame(const FrameType& type, std::uint32_t seed = 1);

/// A frame of words in a packed format of the same bits.
[[nodiscard]] Frame packed(const View& words, Format format);

/// The bytes of a host frame's rows, plane after plane, without padding.
[[nodiscard]] std::vector<std::uint8_t> bytes_of(const View& view);

/// Whether two host frames have one format and size, and no two samples further apart than `tolerance`.
[[nodiscard]] testing::AssertionResult same_pixels(const View& actual, const View& expected, int tolerance = 0);

/// A host frame at an awkward address, with known bytes before, between and after its rows.
class GuardedFrame {
 public:
  struct Placement {
    int misalignment = 0;  ///< Bytes from a 64-byte boundary to the lowest row.
    int padding = 0;       ///< Bytes between rows.
    bool bottom_up = false;
  };

  GuardedFrame(const FrameType& type, Placement placement);
  /// A copy of `pixels`.
  GuardedFrame(const View& pixels, Placement placement);
  GuardedFrame(const GuardedFrame&) = delete;
  GuardedFrame& operator=(const GuardedFrame&) = delete;
  ~GuardedFrame() = default;

  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] testing::AssertionResult guards_intact() const;

 private:
  std::vector<std::vector<std::uint8_t>> memory_;
  View view_;
};

}  // namespace test
}  // namespace framelane
