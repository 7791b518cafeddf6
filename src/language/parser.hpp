#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "language/source.hpp"
#include "ops/descriptor.hpp"

namespace framelane::language {

inline constexpr std::size_t max_steps = 256;

/// The input is value 0, and the result of step i is value i + 1.
using ValueId = std::size_t;

struct Step {
  const ops::Descriptor* descriptor = nullptr;
  ValueId input = 0;
  ops::Arguments arguments{};
  /// As it was typed, but for blanks and comments.
  std::string text{};
  Span span{};
  /// Where the value of each parameter that was given stands.
  std::map<std::string_view, Span> value_spans{};

  /// Where the caret for an error of this step goes.
  [[nodiscard]] Span blame(const UsageError& error) const;
};

struct Script {
  std::string text;
  std::vector<Step> steps{};
  std::map<std::string, ValueId> names{{"in", 0}};
  /// What the last chain ends with.
  ValueId last = 0;

  /// Takes a name without its `@`. Throws a UsageError that offers the nearest.
  [[nodiscard]] ValueId value_named(const std::string& name) const;
  [[nodiscard]] ValueKind kind_of(ValueId value) const;
  /// The step that makes a value other than the input.
  [[nodiscard]] const Step& maker_of(ValueId value) const { return steps[value - 1]; }

  /// The value that an output names, or else the last one of a kind that it takes. Throws a UsageError, with a caret
  /// under the step to blame, if there is none. `receiver` names the output there.
  [[nodiscard]] ValueId value_for(const Output& output, std::string_view receiver) const;
  /// What the output gets of the value that is for it: a list that it cannot take is drawn on its source.
  [[nodiscard]] ValueKind kind_for(const Output& output, ValueId value) const;
  /// The earliest picture that leads to a value and has everything at the same place.
  [[nodiscard]] ValueId source_of(ValueId value) const;
  /// The error for a value that the receiver cannot take.
  [[nodiscard]] UsageError refusal(ValueId value, std::string_view receiver) const;
};

/// Throws a UsageError that offers the nearest.
[[nodiscard]] const ops::Parameter& parameter_named(const ops::Descriptor& descriptor, std::string_view name);

/// Throws a UsageError with a caret under the mistake.
[[nodiscard]] Script parse(std::string_view text);

}  // namespace framelane::language
