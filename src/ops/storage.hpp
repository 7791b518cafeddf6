#pragma once

#include "ops/picture.hpp"

/// Between pictures and the caller's memory.
namespace framelane::ops {

[[nodiscard]] Picture load_input(Builder& builder, const FrameType& type);
/// For a host frame with the padding that a Frame gives itself.
[[nodiscard]] Picture load_still(Builder& builder, const Frame& still);

/// Stores a picture that has the bits of its format as output number `frame`.
void store_output(Builder& builder, const Picture& picture, int frame);

/// Stores such a picture for the caller's function of this name, and loads what that leaves.
[[nodiscard]] Picture lend(Builder& builder, const Picture& picture, const std::string& callback);

}  // namespace framelane::ops
