#pragma once

#include "framelane/pipeline.hpp"
#include "ops/picture.hpp"

namespace framelane::ops {

/// The picture as the receiver of an output can take it.
[[nodiscard]] Picture fitted_to(Builder& builder, const Picture& picture, const Output& output);

}  // namespace framelane::ops
