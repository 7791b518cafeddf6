#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// The framing that H.264 and HEVC share: a packet is a row of NAL units.
namespace framelane::io::nal {

using Data = std::span<const std::uint8_t>;

/// `length_bytes` is the size of the length before each unit, or zero where start codes part them. A unit that
/// overruns the packet is left out.
[[nodiscard]] std::vector<Data> split(Data packet, int length_bytes);
void append(Data unit, int length_bytes, std::vector<std::uint8_t>& packet);

/// Whether it has a row of zeros inside, which no encoder may write and a lost block of a disk or download leaves.
[[nodiscard]] bool has_hole(Data unit);

/// Reads a unit's fields, without the bytes that were put in to break up start codes. Past the end all bits are 0.
class Bits {
 public:
  explicit Bits(Data unit) : rest_(unit) {}

  /// Only the last 32 are returned.
  std::uint32_t read(int count);
  /// An unsigned exponential Golomb code.
  std::uint32_t golomb();
  [[nodiscard]] bool is_spent() const { return rest_.empty() && left_ == 0; }

 private:
  std::uint32_t bit();
  std::uint8_t take_byte();

  Data rest_;
  std::uint8_t byte_ = 0;
  int left_ = 0;
  int zeros_ = 0;
};

}  // namespace framelane::io::nal
