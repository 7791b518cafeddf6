#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace framelane {

/// Nothing unless all of `text` is a whole number. One too long for 64 bits gives the nearest that fits, so that
/// the caller's range check refuses it.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);

/// Nothing unless all of `text` is a finite number. The decimal point is a point in every locale.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// The two sides of `WxH`, of which either may have been left out.
struct Sides {
  std::optional<std::int64_t> width;
  std::optional<std::int64_t> height;
};

[[nodiscard]] std::optional<Sides> parse_sides(std::string_view text);

}  // namespace framelane
