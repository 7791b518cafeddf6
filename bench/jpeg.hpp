#pragma once

#include <string>

#include "pictures.hpp"
#include "rig.hpp"

namespace framelane::bench {

/// Prints a table of the `jpeg` step beside nvJPEG, for the cases whose names contain `filter`, and returns whether
/// every check passed.
bool compare_jpeg(const Rig& gpu, const Scene& scene, const std::string& filter);

}  // namespace framelane::bench
