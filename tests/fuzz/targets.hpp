#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace framelane::test {

/// Code that reads what users type or cameras send, with a property that must hold for any bytes.
struct FuzzTarget {
  enum class Result : std::uint8_t { accepted, refused };

  std::string_view name;
  /// A fault is a failed expectation, or any exception.
  Result (*check)(std::string_view bytes);
  /// Valid inputs to start from.
  std::vector<std::string> (*seeds)();
};

extern const FuzzTarget pipeline_target;
extern const FuzzTarget options_target;
extern const FuzzTarget raw_target;

inline const std::array fuzz_targets{&pipeline_target, &options_target, &raw_target};

/// The next byte, and zero once there is none.
inline int take_byte(std::string_view& bytes) {
  if (bytes.empty()) return 0;
  const auto byte = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  return byte;
}

}  // namespace framelane::test
