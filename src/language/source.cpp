#include "language/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "image/names.hpp"

namespace framelane::language {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view line_ends = "\r\n";
constexpr std::string_view punctuation = "|;=";

/// The bytes of the blank or comment that `text` starts with.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with('#')) return std::min(text.find_first_of(line_ends), text.size());
  // The last four come with text that is pasted from a shell script, a web page or a Windows editor.
  constexpr std::array<std::string_view, 8> blanks{" ", "\t", "\r", "\n", "\\\n", "\\\r", "\xc2\xa0", byte_order_mark};
  const auto* blank = std::ranges::find_if(blanks, [&](std::string_view start) { return text.starts_with(start); });
  return blank == blanks.end() ? 0 : blank->size();
}

std::size_t token_length(std::string_view text) {
  const auto is_punctuation = [&](std::size_t at) { return punctuation.find(text[at]) != std::string_view::npos; };
  std::size_t length = 1;
  if (is_punctuation(0)) return length;
  // A quote that is never closed is an ordinary letter, for the parameter to refuse.
  if (text[0] == '"' || text[0] == '\'') {
    const std::size_t end = text.substr(0, text.find_first_of(line_ends)).find(text[0], 1);
    if (end != std::string_view::npos) return end + 1;
  }
  while (length < text.size() && !is_punctuation(length) && blank_length(text.substr(length)) == 0) ++length;
  return length;
}

std::size_t characters_in(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

/// The start of the character that holds the byte `at`.
std::size_t character_start(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && continues_character(text[at])) --at;
  return at;
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    if (const std::size_t blank = blank_length(text.substr(at)); blank > 0) {
      at += blank;
      continue;
    }
    const std::size_t length = token_length(text.substr(at));
    Token token{std::string(text.substr(at, length)), {at, at + length}};
    at += length;
    const bool after_word = !tokens.empty() && tokens.back().is_word() && token.is_word();
    if (after_word && (tokens.back().text.ends_with(',') || token.text.starts_with(','))) {
      tokens.back().text += token.text;
      tokens.back().span.end = at;
    } else {
      tokens.push_back(std::move(token));
    }
  }
  tokens.push_back({";", {text.size(), text.size()}});
  return tokens;
}

UsageError mistake(std::string_view text, Span span, std::string_view message) {
  constexpr std::size_t context = 70;  // Bytes shown to either side of the caret's start.
  const std::size_t line_end = std::min(text.find_first_of(line_ends, span.begin), text.size());
  std::size_t line_start = text.substr(0, span.begin).find_last_of(line_ends) + 1;
  if (line_start == 0 && text.starts_with(byte_order_mark)) line_start = byte_order_mark.size();

  const std::size_t from = span.begin > line_start + context ? character_start(text, span.begin - context) : line_start;
  const std::size_t to = span.begin + context < line_end ? character_start(text, span.begin + context) : line_end;
  const std::string before = (from > line_start ? "..." : "") + printable(text.substr(from, span.begin - from));
  const std::string_view rest = text.substr(span.begin, std::max(to, span.begin) - span.begin);
  const std::size_t carets = std::max<std::size_t>(characters_in(rest.substr(0, span.end - span.begin)), 1);

  const bool several_lines = text.find('\n') < text.find_last_not_of(line_ends);
  const auto line = std::ranges::count(text.substr(0, span.begin), '\n') + 1;
  return UsageError{fmt::format("{}{}\n  {}{}{}\n  {}{}", several_lines ? fmt::format("line {}: ", line) : "", message,
                                before, printable(rest), to < line_end ? "..." : "",
                                std::string(characters_in(before), ' '), std::string(carets, '^'))};
}

}  // namespace framelane::language
