#pragma once

#include <optional>
#include <string>

#include "preview/preview.hpp"

namespace framelane::preview {

/// The arguments of `Remote::set`.
struct Change {
  std::string setting;
  std::string value;
};

[[nodiscard]] bool has_parameters(const Tuning& tuning);
/// Puts a control for each parameter of each step into the current ImGui window, and returns what the user changed.
[[nodiscard]] std::optional<Change> show_sliders(const Tuning& tuning);

}  // namespace framelane::preview
