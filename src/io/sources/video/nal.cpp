#include "io/sources/video/nal.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace framelane::io::nal {
namespace {

using Triple = std::array<std::uint8_t, 3>;

constexpr Triple start_code{0, 0, 1};

/// Where the pattern is first found, or else the size.
std::size_t find(Data data, const Triple& pattern) {
  const void* found = memmem(data.data(), data.size(), pattern.data(), pattern.size());
  return found != nullptr ? static_cast<const std::uint8_t*>(found) - data.data() : data.size();
}

}  // namespace

std::vector<Data> split(Data packet, int length_bytes) {
  std::vector<Data> units;
  if (length_bytes == 0) packet = packet.subspan(find(packet, start_code));
  const std::size_t prefix = length_bytes == 0 ? start_code.size() : length_bytes;
  while (packet.size() > prefix) {
    std::size_t size = 0;
    for (const std::uint8_t byte : packet.first(length_bytes)) size = size << 8 | byte;
    packet = packet.subspan(prefix);
    if (length_bytes == 0) size = find(packet, start_code);
    if (size > packet.size()) break;
    if (size > 0) units.push_back(packet.first(size));
    packet = packet.subspan(size);
  }
  return units;
}

void append(Data unit, int length_bytes, std::vector<std::uint8_t>& packet) {
  if (length_bytes == 0) packet.insert(packet.end(), start_code.begin(), start_code.end());
  for (int byte = length_bytes - 1; byte >= 0; --byte) {
    packet.push_back(static_cast<std::uint8_t>(unit.size() >> (8 * byte)));
  }
  packet.insert(packet.end(), unit.begin(), unit.end());
}

bool has_hole(Data unit) {
  // Zeros may pad its end, and some muxers leave a start code in it.
  const Data rest = unit.subspan(find(unit, {0, 0, 0}));
  const auto after = std::ranges::find_if(rest, [](std::uint8_t byte) { return byte != 0; });
  return after != rest.end() && *after != 1;
}

std::uint32_t Bits::read(int count) {
  std::uint32_t value = 0;
  for (int i = 0; i < count; ++i) value = value << 1 | bit();
  return value;
}

std::uint32_t Bits::golomb() {
  int zeros = 0;
  while (zeros < 31 && bit() == 0) ++zeros;
  return (1U << zeros) - 1 + read(zeros);
}

std::uint32_t Bits::bit() {
  if (left_ == 0) {
    if (rest_.empty()) return 0;
    byte_ = take_byte();
    if (zeros_ >= 2 && byte_ == 3) {
      byte_ = take_byte();
      zeros_ = 0;
    }
    zeros_ = byte_ == 0 ? zeros_ + 1 : 0;
    left_ = 8;
  }
  return (byte_ >> --left_) & 1U;
}

std::uint8_t Bits::take_byte() {
  if (rest_.empty()) return 0;
  const std::uint8_t byte = rest_.front();
  rest_ = rest_.subspan(1);
  return byte;
}

}  // namespace framelane::io::nal
