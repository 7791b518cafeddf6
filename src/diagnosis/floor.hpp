#pragma once

#include "framelane/pipeline.hpp"

namespace framelane::diagnosis {

/// Those of the pictures that a pipeline delivers, and of the planes and the part of its input that it looks at.
[[nodiscard]] double bytes_that_must_move(std::string_view text, const PipelineOptions& options,
                                          const FrameType& input);

}  // namespace framelane::diagnosis
