#pragma once

#include <vector>

#include "cases.hpp"

namespace framelane::bench {

/// Each step over its formats and parameters at five sizes, and then seeded random chains of those.
[[nodiscard]] std::vector<Case> sweep();

}  // namespace framelane::bench
