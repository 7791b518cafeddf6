#pragma once

#include <string>

#include "framelane/device.hpp"
#include "graph/plan.hpp"
#include "language/program.hpp"

namespace framelane {

[[nodiscard]] std::string explanation(const language::Lowered& lowered, const graph::Plan& plan, Device device);
/// Each is such as `gray | diff`.
[[nodiscard]] std::vector<std::string> steps_by_pass(const graph::Plan& plan, std::span<const std::string> step_texts);

}  // namespace framelane
