#pragma once

namespace framelane::test {

/// A sanitized program is many times slower, has a heap of its own, and maps terabytes.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

}  // namespace framelane::test
