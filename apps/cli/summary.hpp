#pragma once

#include <string>

#include "framelane/run.hpp"

namespace framelane::cli {

/// One line for a file. A live run also has its drops and latency, one with a report those and its stages and verdict,
/// and a tuned one its pipeline.
[[nodiscard]] std::string summary(const Report& report, const Job& job);

}  // namespace framelane::cli
