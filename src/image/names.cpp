#include "image/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace framelane {
namespace {

constexpr std::size_t longest_quote = 40;

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// How many letters must be added, dropped, changed or swapped with a neighbour. Case does not count.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t change = same_letter(a[i - 1], b[j - 1]) ? 0 : 1;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

bool abbreviates(std::string_view start, std::string_view whole) {
  return start.size() >= 3 && std::ranges::equal(start, whole.substr(0, start.size()), same_letter);
}

}  // namespace

std::string suggestion(std::string_view text, std::span<const std::string_view> names) {
  text = text.substr(0, longest_quote);
  std::string_view nearest;
  std::size_t least = std::string_view::npos;
  for (const std::string_view name : names) {
    const std::size_t distance = edit_distance(text, name);
    const bool close = 2 * distance < std::max(text.size(), name.size()) || abbreviates(text, name);
    if (close && distance < least) {
      nearest = name;
      least = distance;
    }
  }
  return nearest.empty() ? "" : fmt::format(" (did you mean '{}'?)", nearest);
}

std::string unknown_name(std::string_view kind, std::string_view text, std::span<const std::string_view> names,
                         std::span<const std::string_view> synonyms) {
  std::vector<std::string_view> all(names.begin(), names.end());
  all.insert(all.end(), synonyms.begin(), synonyms.end());
  return fmt::format("unknown {} {}{}; use {}", kind, quote(text), suggestion(text, all), alternatives(names));
}

std::string alternatives(std::span<const std::string_view> names) {
  if (names.size() < 2) return fmt::format("{}", fmt::join(names, ""));
  return fmt::format("{} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

std::string printable(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f) letter = std::isspace(code) != 0 ? ' ' : '?';
  }
  return result;
}

std::string quote(std::string_view text) {
  // An address that was typed in the wrong place may hold a password.
  if (const std::size_t mark = text.find("://"); mark != std::string_view::npos) {
    return fmt::format("'{}://...'", printable(text.substr(0, std::min<std::size_t>(mark, 40))));
  }
  if (text.size() <= longest_quote) return fmt::format("'{}'", printable(text));
  std::size_t end = longest_quote;
  while (end > 0 && continues_character(text[end])) --end;
  return fmt::format("'{}...'", printable(text.substr(0, end)));
}

}  // namespace framelane
