#include "ops.hpp"

#include <fmt/format.h>

#include "framelane/steps.hpp"

namespace framelane::cli {
namespace {

constexpr const char* page_start = R"(# Steps

<!-- Written by `framelane ops --markdown` from the descriptors in src/ops/steps. Change those. -->

[Pipelines](pipelines.md) has the language, and the rules for formats and counts. A name in brackets may be left out.
"Exact" and "±1" are against OpenCV.

| Step | Does |
|---|---|
)";

std::string spelling_of(const ParameterInfo& parameter) {
  return parameter.positional ? "[" + parameter.name + "=]" : parameter.name + "=";
}

std::string cell(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped += letter == '|' ? std::string("\\|") : std::string(1, letter);
  return escaped;
}

}  // namespace

std::string steps_page() {
  std::string index = page_start;
  std::string sections;
  for (const StepInfo& info : steps()) {
    index += fmt::format("| [`{0}`](#{0}) | {1} |\n", info.name, cell(info.summary));
    sections += fmt::format("\n## {}\n\n{}.{}{}\n\n```\n{}\n```\n", info.name, info.summary,
                            info.details.empty() ? "" : "\n", info.details, info.example);
    if (!info.parameters.empty()) sections += "\n| Parameter | Meaning | Values | Default |\n|---|---|---|---|\n";
    for (const ParameterInfo& parameter : info.parameters) {
      sections +=
          fmt::format("| `{}` | {} | {} | {} |\n", spelling_of(parameter), cell(parameter.summary),
                      cell(parameter.values), parameter.fallback.empty() ? "required" : cell(parameter.fallback));
    }
  }
  return index + sections;
}

std::string list_steps() {
  std::string text;
  for (const StepInfo& info : steps()) text += fmt::format("{:11} {}\n", info.name, info.summary);
  return text + "\n`framelane ops NAME` gives a step's parameters.\n";
}

std::string describe_step(std::string_view name) {
  const StepInfo info = step(name);
  std::string text = fmt::format("{}: {}\n", info.name, info.summary);
  if (!info.details.empty()) text += info.details + "\n";
  for (const ParameterInfo& parameter : info.parameters) {
    const std::string fallback = parameter.fallback.empty() ? "required" : "default: " + parameter.fallback;
    text += fmt::format("\n  {:11} {}\n  {:11} {}; {}\n", spelling_of(parameter), parameter.summary, "",
                        parameter.values, fallback);
  }
  return text + fmt::format("\nExample: {}\n", info.example);
}

}  // namespace framelane::cli
