#include "language/editing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "image/names.hpp"

namespace framelane::language {
namespace {

const Step& step_labelled(const Script& script, std::string_view label) {
  if (script.steps.empty()) throw UsageError("the pipeline has no steps to set");
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < script.steps.size(); ++i) {
    if (labels.emplace_back(label_of(script, i)) == label) return script.steps[i];
  }
  throw UsageError(unknown_name("step", label, std::vector<std::string_view>(labels.begin(), labels.end())));
}

/// The value with the blanks, and any `name=`, before it.
Span argument_around(const Script& script, Span value) {
  const std::vector<Token> tokens = tokens_of(script.text);
  auto before = std::ranges::find_if(tokens, [&](const Token& token) { return token.span.begin == value.begin; }) - 1;
  if (before->text == "=") before -= 2;
  return {before->span.end, value.end};
}

}  // namespace

std::string label_of(const Script& script, std::size_t step) {
  const ops::Descriptor* kind = script.steps[step].descriptor;
  if (std::ranges::count(script.steps, kind, &Step::descriptor) == 1) return std::string(kind->name);
  return fmt::format("{}:{}", kind->name,
                     std::ranges::count(std::span(script.steps).first(step + 1), kind, &Step::descriptor));
}

std::string with_setting(const Script& script, std::string_view setting, std::string_view value) {
  const std::size_t dot = setting.find('.');
  const Step& step = step_labelled(script, setting.substr(0, dot));
  const ops::Descriptor& descriptor = *step.descriptor;
  const bool means_first = dot == std::string_view::npos && !descriptor.parameters.empty();
  const ops::Parameter& parameter =
      means_first ? descriptor.parameters.front() : parameter_named(descriptor, setting.substr(dot + 1));

  const std::vector<Token> words = tokens_of(value);  // They end with a `;`.
  if (words.size() > 2 || (words.size() == 2 && !words.front().is_word())) {
    throw UsageError(fmt::format("{} is not one value; use {}", quote(value), legal_values(parameter)));
  }
  const auto given = step.value_spans.find(parameter.name);
  const auto replaced = [&](Span span, std::string_view by) {
    return std::string(script.text).replace(span.begin, span.end - span.begin, by);
  };
  if (words.size() == 1) {
    return given == step.value_spans.end() ? script.text : replaced(argument_around(script, given->second), "");
  }
  const Span typed = words.front().span;
  const std::string_view word = value.substr(typed.begin, typed.end - typed.begin);
  if (given != step.value_spans.end()) return replaced(given->second, word);
  return replaced({step.span.end, step.span.end}, fmt::format(" {}={}", parameter.name, word));
}

}  // namespace framelane::language
