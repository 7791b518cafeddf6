#pragma once

#include "framelane/report.hpp"

namespace framelane::runtime {

/// What a verdict needs beyond the report.
struct Circumstances {
  /// All of the run but for opening things, starting CUDA and compiling.
  Seconds running{};
  /// Whether frames came no faster than a camera's, or a file's own rate.
  bool is_paced = false;
  bool is_fused = true;
  bool is_optimised = true;
};

/// Fills in the report's `limited_by` and `verdict`.
void judge(Report& report, const Circumstances& circumstances);

}  // namespace framelane::runtime
