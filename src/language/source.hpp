#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "framelane/error.hpp"

/// From a pipeline's text to its stage graph.
namespace framelane::language {

/// The bytes from `begin` up to `end` of a pipeline's text.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A word, or one of `|`, `;` and `=`. A list with blanks beside its commas is one word, without them.
struct Token {
  std::string text;
  Span span;

  [[nodiscard]] bool ends_step() const { return text == "|" || text == ";"; }
  [[nodiscard]] bool is_word() const { return !ends_step() && text != "="; }
};

/// Leaves out blanks and comments, and ends with a `;` of its own.
[[nodiscard]] std::vector<Token> tokens_of(std::string_view text);

/// The message, over the line of `text` that holds `span` and a caret under it.
[[nodiscard]] UsageError mistake(std::string_view text, Span span, std::string_view message);

}  // namespace framelane::language
