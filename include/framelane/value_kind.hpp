#pragma once

#include <cstdint>

namespace framelane {

/// What one of a pipeline's values is.
enum class ValueKind : std::uint8_t { picture, jpeg, h264, hevc, blobs, corners, tracks };

[[nodiscard]] constexpr bool is_list(ValueKind kind) { return kind >= ValueKind::blobs; }

}  // namespace framelane
