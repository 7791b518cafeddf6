#include "io/name_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framelane/error.hpp"

namespace framelane::io {
namespace {

/// Stands for the time. No path can hold it.
constexpr std::string_view time_mark{"\0", 1};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Takes a number's mark from the start of the text, and returns the least digits that it asks for.
std::optional<int> consume_number(std::string_view& text) {
  if (consume(text, "%d")) return 1;
  if (text.size() < 4 || !text.starts_with("%0") || !is_digit(text[2]) || text[3] != 'd') return std::nullopt;
  const int digits = std::max(text[2] - '0', 1);
  text.remove_prefix(4);
  return digits;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

}  // namespace

NamePattern::NamePattern(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    std::string& part = digits_ ? tail_ : head_;
    if (consume(rest, "%%")) {
      part += '%';
    } else if (consume(rest, "{time}")) {
      part += time_mark;
      is_timed_ = true;
    } else if (const std::optional<int> digits = consume_number(rest)) {
      if (digits_)
        throw UsageError(fmt::format("{} has more than one frame number; write %% for a percent sign", text));
      digits_ = digits;
    } else {
      part += rest.front();
      rest.remove_prefix(1);
    }
  }
  if (tail_.find('/') != std::string::npos) {
    throw UsageError(fmt::format("{} numbers a folder; the frame number belongs in the file's name", text));
  }
}

NamePattern NamePattern::with_name(std::string_view name) const {
  NamePattern named = *this;
  named.head_ = replaced(head_, "{name}", name);
  named.tail_ = replaced(tail_, "{name}", name);
  return named;
}

std::string NamePattern::text() const {
  const std::string mark = !digits_ ? "" : *digits_ > 1 ? fmt::format("%0{}d", *digits_) : "%d";
  return replaced(head_ + mark + tail_, time_mark, "{time}");
}

std::string NamePattern::path(std::int64_t number, std::string_view time) const {
  return replaced(digits_ ? fmt::format("{}{:0{}}{}", head_, number, *digits_, tail_) : head_, time_mark, time);
}

bool NamePattern::matches(std::string_view file_name) const {
  if (!consume(file_name, std::string_view(head_).substr(head_.rfind('/') + 1))) return false;
  if (!digits_) return file_name.empty();
  if (!file_name.ends_with(tail_)) return false;
  const std::string_view number = file_name.substr(0, file_name.size() - tail_.size());
  const bool fits = std::ssize(number) == *digits_ || (std::ssize(number) > *digits_ && number.front() != '0');
  return fits && std::ranges::all_of(number, is_digit);
}

}  // namespace framelane::io
