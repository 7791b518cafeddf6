#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "framelane/run.hpp"

namespace framelane::io {

/// The files that a folder, a glob or a numbered name stands for.
struct Listing {
  /// In natural order, which has `2.png` before `10.png`.
  std::vector<std::filesystem::path> pictures;
  /// What else is there, but for hidden files and those that a system keeps for itself.
  std::vector<std::filesystem::path> others;
};

/// Nothing if the input is not one of those. A file or folder that exists is never taken for a pattern.
[[nodiscard]] std::optional<Listing> list(const Input& input);

}  // namespace framelane::io
