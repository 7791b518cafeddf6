// libFuzzer's way into the target that FRAMELANE_FUZZ names. The first argument is the folder of its inputs.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "fuzz/targets.hpp"

namespace framelane::test {
namespace {

const FuzzTarget& chosen_target() {
  const char* name = std::getenv("FRAMELANE_FUZZ");
  for (const FuzzTarget* target : fuzz_targets) {
    if (name != nullptr && target->name == name) return *target;
  }
  throw std::invalid_argument("FRAMELANE_FUZZ names no target");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  GTEST_FLAG_SET(break_on_failure, true);
  const std::vector<std::string> seeds = *count > 1 ? chosen_target().seeds() : std::vector<std::string>();
  for (std::size_t i = 0; i < seeds.size(); ++i)
    std::ofstream(fmt::format("{}/seed{}", (*arguments)[1], i)) << seeds[i];
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  chosen_target().check({bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace framelane::test
