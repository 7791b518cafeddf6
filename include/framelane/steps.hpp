#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "framelane/api.hpp"

namespace framelane {

struct ParameterInfo {
  std::string name;
  std::string summary;
  /// The legal values, in words.
  std::string values;
  /// What holds when it is left out, in words. Empty if it must be given.
  std::string fallback;
  /// Whether its value may follow the step's name without `name=`.
  bool positional = false;
};

struct StepInfo {
  std::string name;
  std::string summary;
  /// Sentences in Markdown, or none.
  std::string details;
  std::string example;
  std::vector<ParameterInfo> parameters;
};

/// Every step of the pipeline language.
[[nodiscard]] FRAMELANE_API std::vector<StepInfo> steps();
/// Throws a UsageError that offers the nearest name.
[[nodiscard]] FRAMELANE_API StepInfo step(std::string_view name);

}  // namespace framelane
