#pragma once

#include "framelane/frame.hpp"

/// The artwork of the test scene: balloons over a mountain valley.
namespace framelane::io::scenery {

/// An rgb24 landscape whose right edge joins its left.
[[nodiscard]] Frame landscape(Size size);

inline constexpr int balloon_count = 5;

/// One of the balloons as rgba, in proportion to a scene of this size. The later ones are nearer.
[[nodiscard]] Frame balloon(int which, Size scene);

}  // namespace framelane::io::scenery
