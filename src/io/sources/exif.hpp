#pragma once

#include <filesystem>
#include <optional>

#include "io/orientation.hpp"

namespace framelane::io {

/// What the EXIF data of a JPEG, PNG, TIFF or WebP file says. Nothing if there is none, or it makes no sense.
[[nodiscard]] std::optional<Orientation> exif_orientation(const std::filesystem::path& path);
/// Whether it is a TIFF file whose first picture is compressed as JPEG.
[[nodiscard]] bool is_tiff_of_jpeg(const std::filesystem::path& path);

}  // namespace framelane::io
