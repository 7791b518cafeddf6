#pragma once

#include <string>

#include "cases.hpp"
#include "pictures.hpp"

/// Each of these returns what is wrong with a host frame, or an empty string.
namespace framelane::bench {

/// `result` came from the second of `inputs`, after the first.
[[nodiscard]] std::string against_opencv(const Case& job, const FramePair& inputs, const View& result);

[[nodiscard]] std::string against_bytes(const View& expected, const View& result);

/// Allows for a peer's own rounding, matrix, borders and filters, but not for work that it left undone.
[[nodiscard]] std::string against_likeness(const View& expected, const View& result);

}  // namespace framelane::bench
