#include "io/sources/cameras/control_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <vector>

#include "image/names.hpp"
#include "image/parse.hpp"

namespace framelane::io {
namespace {

std::vector<std::string_view> views_of(std::span<const std::string> texts) { return {texts.begin(), texts.end()}; }

/// Unlike `parse_integer` it refuses what does not fit, since a control's range may be all of 64 bits.
std::optional<std::int64_t> whole_number(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x");
  const char* const end = text.data() + text.size();
  std::int64_t value = 0;
  const auto read = std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), end, value, is_hexadecimal ? 16 : 10);
  return read.ec == std::errc{} && read.ptr == end ? std::optional(value) : std::nullopt;
}

}  // namespace

std::int64_t integer_value(const Control& control, Steps legal) {
  const std::optional<std::int64_t> value = whole_number(control.value);
  if (value && legal.has(*value)) return *value;
  const std::string steps = legal.step > 1 ? fmt::format(" in steps of {}", legal.step) : "";
  throw wrong_value(control, fmt::format("a whole number from {} to {}{}", legal.least, legal.most, steps));
}

double number_value(const Control& control, double least, double most) {
  const std::optional<double> value = parse_number(control.value);
  if (value && *value >= least && *value <= most) return *value;
  throw wrong_value(control, fmt::format("a number from {} to {}", least, most));
}

bool boolean_value(const Control& control) {
  const auto is_given = [&](std::string_view word) { return is_same_but_for_case(control.value, word); };
  if (is_given("1") || is_given("true") || is_given("on")) return true;
  if (is_given("0") || is_given("false") || is_given("off")) return false;
  throw wrong_value(control, "on or off (1 or 0, true or false)");
}

UsageError wrong_value(const Control& control, std::string_view legal) {
  return UsageError{fmt::format("control {} takes {}, not {}", quote(control.name), legal, quote(control.value))};
}

UsageError wrong_choice(const Control& control, std::span<const std::string> names,
                        std::span<const std::string> legal) {
  const UsageError error = wrong_value(control, alternatives(views_of(legal)));
  return UsageError{printable(error.what() + suggestion(control.value, views_of(names)))};
}

UsageError unknown_control(const Control& control, std::span<const std::string> names) {
  if (names.empty()) return refused_control(control, "the camera has no controls");
  return UsageError{printable(unknown_name("control", control.name, views_of(names)))};
}

UsageError refused_control(const Control& control, std::string_view reason) {
  return UsageError{fmt::format("cannot set control {} to {}: {}", quote(control.name), quote(control.value), reason)};
}

bool is_same_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace framelane::io
