#pragma once

#include <filesystem>

#include "framelane/api.hpp"
#include "framelane/frame.hpp"

namespace framelane {

/// The picture in a file, upright and on the host, as a run would read it. Of a video, that is the first frame.
/// Throws an Error that names the file and the cause.
[[nodiscard]] FRAMELANE_API Frame read_still(const std::filesystem::path& path);

}  // namespace framelane
