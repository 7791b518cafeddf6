#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "framelane/error.hpp"
#include "framelane/run.hpp"
#include "io/sources/cameras/modes.hpp"

/// Reads a control's value as what the camera takes. A wrong one is a UsageError that gives the legal ones.
namespace framelane::io {

/// Decimal, or hexadecimal after `0x`.
[[nodiscard]] std::int64_t integer_value(const Control& control, Steps legal);
[[nodiscard]] double number_value(const Control& control, double least, double most);
[[nodiscard]] bool boolean_value(const Control& control);

[[nodiscard]] UsageError wrong_value(const Control& control, std::string_view legal);
/// The nearest is looked for among `names`, and `legal` is what is listed.
[[nodiscard]] UsageError wrong_choice(const Control& control, std::span<const std::string> names,
                                      std::span<const std::string> legal);
[[nodiscard]] UsageError unknown_control(const Control& control, std::span<const std::string> names);
[[nodiscard]] UsageError refused_control(const Control& control, std::string_view reason);

[[nodiscard]] bool is_same_but_for_case(std::string_view a, std::string_view b);

}  // namespace framelane::io
