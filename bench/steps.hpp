#pragma once

#include <string>

#include "cases.hpp"

/// The case of each single step, for any input that it takes, with the bar of a single step.
namespace framelane::bench {

inline constexpr Bar cpu_step{1 / 1.1, true};
inline constexpr Bar gpu_step{1, true};

inline constexpr Tolerance exact{};
inline constexpr Tolerance one_level{1};
inline constexpr Tolerance two_roundings{2};
/// A level's difference before a threshold flips the few pixels that lie on it.
inline constexpr Tolerance thresholded{0, 0.02};

/// `window` is the width of a filter.
[[nodiscard]] Case step(Job job, const FrameType& input, int window = 0);
/// `resize`, `crop` or `pad`.
[[nodiscard]] Case resized(Job job, const FrameType& input, Size to);
[[nodiscard]] Case converted(const FrameType& input, Format to);

}  // namespace framelane::bench
