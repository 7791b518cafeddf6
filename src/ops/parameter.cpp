#include "ops/parameter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "image/layout.hpp"
#include "image/names.hpp"
#include "image/parse.hpp"

namespace framelane::ops {
namespace {

template <class Number>
std::optional<Value> if_within(const Parameter& parameter, std::optional<double> number) {
  if (!number || *number < parameter.low || *number > parameter.high) return std::nullopt;
  return static_cast<Number>(*number);
}

std::optional<double> parse_bitrate(std::string_view text) {
  const double unit = text.ends_with('k') || text.ends_with('K')   ? 1e3
                      : text.ends_with('M') || text.ends_with('m') ? 1e6
                                                                   : 1;
  const std::optional<double> number = parse_number(text.substr(0, text.size() - (unit > 1 ? 1 : 0)));
  return number ? std::optional(std::round(*number * unit)) : std::nullopt;
}

std::optional<Value> parse_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::optional<double> number = parse_number(text.substr(start, end - start));
    if (!number) return std::nullopt;
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

std::optional<Value> parse_window(std::string_view text, bool odd) {
  const Sides sides = parse_sides(text).value_or(Sides{parse_integer(text), parse_integer(text)});
  if (!sides.width || !sides.height || std::min(*sides.width, *sides.height) < 1) return std::nullopt;
  if (std::max(*sides.width, *sides.height) > max_window) {
    throw UsageError(fmt::format("a window of {} is past the limit of {} pixels", quote(text), max_window));
  }
  if (const std::int64_t side = *sides.width % 2 == 0 ? *sides.width : *sides.height; odd && side % 2 == 0) {
    throw UsageError(fmt::format("the window needs a middle pixel; use {} or {}", side - 1, side + 1));
  }
  return Size{static_cast<int>(*sides.width), static_cast<int>(*sides.height)};
}

std::optional<Value> parse_one_or_both_sides(std::string_view text) {
  const std::optional<Sides> sides = parse_sides(text);
  if (!sides || (!sides->width && !sides->height)) return std::nullopt;
  if (sides->width && sides->height) return parse_size(text);
  const std::int64_t side = sides->width.value_or(sides->height.value_or(0));
  if (side < 1) return std::nullopt;
  if (side > max_side) throw UsageError(fmt::format("{} is past the limit of {} pixels a side", side, max_side));
  return sides->width ? Size{static_cast<int>(side), 0} : Size{0, static_cast<int>(side)};
}

std::optional<Value> parse_file(std::string_view text) {
  if (text.starts_with('"') || text.starts_with('\'')) {
    if (text.size() < 2 || text.back() != text.front()) throw UsageError("this quote is not closed");
    text = text.substr(1, text.size() - 2);
  }
  if (text.empty()) return std::nullopt;
  return std::filesystem::path(text);
}

std::optional<Value> parse_other_than_word(const Parameter& parameter, std::string_view text) {
  switch (parameter.takes) {
    case Takes::word:
      break;
    case Takes::integer:
      return if_within<int>(parameter, parse_integer(text));
    case Takes::number:
      return if_within<double>(parameter, parse_number(text));
    case Takes::bitrate:
      return if_within<int>(parameter, parse_bitrate(text));
    case Takes::numbers:
      return parse_numbers(text);
    case Takes::window:
      return parse_window(text, parameter.odd);
    case Takes::size:
      return parse_size(text);
    case Takes::sides:
      return parse_one_or_both_sides(text);
    case Takes::format:
      return parse_format(text);
    case Takes::file:
      return parse_file(text);
    case Takes::reference:
      if (is_reference(text)) return Reference{std::string(text.substr(1))};
      break;
    case Takes::name:
      if (is_name(text)) return std::string(text);
      break;
  }
  return std::nullopt;
}

std::string values_other_than_words(const Parameter& parameter) {
  switch (parameter.takes) {
    case Takes::word:
      break;
    case Takes::integer:
      return fmt::format("a whole number from {:g} to {:g}", parameter.low, parameter.high);
    case Takes::number:
      return fmt::format("a number from {:g} to {:g}", parameter.low, parameter.high);
    case Takes::bitrate:
      return fmt::format("bits a second, from {:g}k to {:g}M", parameter.low / 1e3, parameter.high / 1e6);
    case Takes::numbers:
      return "numbers with commas between them";
    case Takes::window:
      return fmt::format("N or WxH, {}from 1 to {} pixels", parameter.odd ? "odd and " : "", max_window);
    case Takes::size:
      return "WxH";
    case Takes::sides:
      return "WxH, or Wx or xH to keep the aspect";
    case Takes::format: {
      std::vector<std::string_view> names;
      for (const Format format : formats()) names.push_back(name(format));
      return alternatives(names);
    }
    case Takes::reference:
      return "@name";
    case Takes::file:
      return "a file's name, in quotes if it has a blank or one of | ; = #";
    case Takes::name:
      return "a name of letters, digits, _ and -";
  }
  return {};
}

}  // namespace

std::string legal_values(const Parameter& parameter) {
  const std::string others = values_other_than_words(parameter);
  std::vector<std::string_view> values = parameter.words;
  if (!others.empty()) values.insert(values.begin(), others);
  return alternatives(values);
}

Value parse_value(const Parameter& parameter, std::string_view text) {
  const auto& words = parameter.words;
  if (const auto word = std::ranges::find(words, text); word != words.end()) {
    return Word{static_cast<std::size_t>(word - words.begin())};
  }
  if (std::optional<Value> value = parse_other_than_word(parameter, text)) return *std::move(value);
  throw UsageError(fmt::format("{} cannot be {}{}; use {}", parameter.name, quote(text), suggestion(text, words),
                               legal_values(parameter)));
}

bool is_name(std::string_view text) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !text.empty() && std::ranges::all_of(text, in_name);
}

bool is_reference(std::string_view text) { return text.starts_with('@') && is_name(text.substr(1)); }

}  // namespace framelane::ops
