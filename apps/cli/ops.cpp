#include "ops.hpp"

#include <fmt/format.h>

#include "framelane/steps.hpp"

namespace framelane::cli {

std::string list_steps() {
  std::string text;
  for (const StepInfo& info : steps()) text += fmt::format("{:11} {}\n", info.name, info.summary);
  return text + "\n`framelane ops NAME` gives a step's parameters.\n";
}

std::string describe_step(std::string_view name) {
  const StepInfo info = step(name);
  std::string text = fmt::format("{}: {}\n", info.name, info.summary);
  for (const ParameterInfo& parameter : info.parameters) {
    const std::string spelling = parameter.positional ? "[" + parameter.name + "=]" : parameter.name + "=";
    const std::string fallback = parameter.fallback.empty() ? "required" : "default: " + parameter.fallback;
    text += fmt::format("\n  {:11} {}\n  {:11} {}; {}\n", spelling, parameter.summary, "", parameter.values, fallback);
  }
  return text + fmt::format("\nExample: {}\n", info.example);
}

}  // namespace framelane::cli
