#pragma once

#include <string_view>

namespace framelane::preview {

/// The text of page.html. It is the same for every run, and fetches all that is particular to one.
extern const std::string_view page_html;

}  // namespace framelane::preview
