#pragma once

#include <string>

#include "pictures.hpp"
#include "rig.hpp"

namespace framelane::bench {

[[nodiscard]] bool names_analysis(const std::string& filter);

/// Prints a table of the steps that measure, for the cases whose names contain `filter`, and returns whether every
/// check passed. On the CPU they are beside OpenCV.
bool compare_analysis(const Rig& rig, const Scene& scene, const std::string& filter);

}  // namespace framelane::bench
