#pragma once

#include <string>
#include <vector>

#include "framelane/pipeline.hpp"

namespace framelane::diagnosis {

/// The pipelines, of a few that use every kind of stage, whose results with these options differ from those of one CPU
/// thread that takes a step at a time.
[[nodiscard]] std::vector<std::string> differing_pipelines(const PipelineOptions& options);

}  // namespace framelane::diagnosis
