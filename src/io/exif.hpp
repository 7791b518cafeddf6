#pragma once

#include <filesystem>
#include <optional>

#include "io/orientation.hpp"

namespace framelane::io {

/// What the EXIF data of a JPEG, PNG, TIFF or WebP file says. Nothing if there is none, or it makes no sense.
[[nodiscard]] std::optional<Orientation> exif_orientation(const std::filesystem::path& path);

}  // namespace framelane::io
