#pragma once

#include <span>
#include <string>
#include <string_view>

/// The wording that every message about a user's text shares.
namespace framelane {

/// " (did you mean 'NAME'?)" with the name that `text` is most likely a slip for, or nothing if none is close.
[[nodiscard]] std::string suggestion(std::string_view text, std::span<const std::string_view> names);

/// For example "unknown shape 'disc'; use rect, cross or ellipse", with the nearest name where one is close.
/// That may be one of `synonyms`, which are not listed.
[[nodiscard]] std::string unknown_name(std::string_view kind, std::string_view text,
                                       std::span<const std::string_view> names,
                                       std::span<const std::string_view> synonyms = {});

/// For example "rect, cross or ellipse".
[[nodiscard]] std::string alternatives(std::span<const std::string_view> names);

/// Whether a byte of UTF-8 belongs to the character that an earlier one began.
constexpr bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

/// The text with each control character replaced by one harmless one, so that it cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// Printable, cut short if it is long, and in quotes.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace framelane
