#pragma once

#include <span>
#include <string>

#include "framelane/bench.hpp"
#include "framelane/doctor.hpp"

namespace framelane::cli {

[[nodiscard]] std::string table_of(const Benchmark& figures);
[[nodiscard]] std::string table_of(std::span<const Finding> findings);

}  // namespace framelane::cli
