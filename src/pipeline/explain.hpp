#pragma once

#include <string>

#include "framelane/device.hpp"
#include "graph/plan.hpp"
#include "language/program.hpp"

namespace framelane {

[[nodiscard]] std::string explanation(const language::Lowered& lowered, const graph::Plan& plan, Device device);

}  // namespace framelane
