#pragma once

#include <string>

#include "framelane/report.hpp"
#include "interpreter.hpp"

namespace framelane::python {

/// How long a wait goes without looking for a Ctrl-C.
inline constexpr Seconds between_signal_checks{0.025};

/// A value's name may be given with its `@` or without.
[[nodiscard]] inline std::string without_mark(const std::string& name) {
  return name.substr(name.starts_with('@') ? 1 : 0);
}

void bind_pipeline(nb::module_& module);
/// Inputs, selections and whole runs.
void bind_jobs(nb::module_& module);
void bind_reader(nb::module_& module);

}  // namespace framelane::python
