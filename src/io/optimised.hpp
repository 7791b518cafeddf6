#pragma once

#include <string_view>

namespace framelane::io {

/// Of the file that asks. The row functions always are, but not what drives them.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
constexpr bool is_optimised = true;
#else
constexpr bool is_optimised = false;
#endif

constexpr std::string_view not_optimised = "this build is not optimised";
constexpr std::string_view how_to_optimise = "build with -DCMAKE_BUILD_TYPE=Release and no sanitizer";

}  // namespace framelane::io
