#pragma once

#include <string>
#include <string_view>

namespace framelane::cli {

/// Every step, a line each.
[[nodiscard]] std::string list_steps();
/// One step with its parameters.
[[nodiscard]] std::string describe_step(std::string_view name);
/// Every step, as the Markdown of docs/steps.md.
[[nodiscard]] std::string steps_page();

}  // namespace framelane::cli
