#pragma once

#include <cstdint>
#include <optional>

#include "framelane/format.hpp"

/// GenICam's codes for pixel formats.
namespace framelane::io::aravis {

/// Nothing for one that we lack.
[[nodiscard]] std::optional<Format> format_of(std::uint32_t code);
[[nodiscard]] Colour colour_of(Format format);
/// Whether each row starts on a byte, as ours do. GenICam packs a frame's rows into one run of bits.
[[nodiscard]] bool has_whole_rows(std::uint32_t code, int width);

}  // namespace framelane::io::aravis
