#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "framelane/report.hpp"

namespace framelane::io {

using Json = nlohmann::ordered_json;

/// On one line unless it is indented. A file's name need not be UTF-8, which JSON must.
[[nodiscard]] inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// To three places.
[[nodiscard]] inline double rounded(double value) { return std::round(value * 1e3) / 1e3; }
[[nodiscard]] inline double in_microseconds(Seconds time) { return rounded(time.count() * 1e6); }

}  // namespace framelane::io
