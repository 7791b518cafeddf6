#pragma once

#include <string>
#include <string_view>

#include "language/parser.hpp"

namespace framelane::language {

/// What a step is called in a setting: its name, with `:2` after it for the second of several that share it.
[[nodiscard]] std::string label_of(const Script& script, std::size_t step);

/// The script's text with one value changed, and all else as it was typed.
///
/// `setting` is a step's label for its first parameter, or `LABEL.PARAMETER`. An empty value leaves the parameter out.
/// Throws a UsageError for a setting that the script lacks, and for anything but one legal value.
[[nodiscard]] std::string with_setting(const Script& script, std::string_view setting, std::string_view value);

}  // namespace framelane::language
