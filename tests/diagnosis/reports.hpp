#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "files/workspace.hpp"
#include "support/devices.hpp"

namespace framelane::test {

using Json = nlohmann::json;

/// One member of each item.
inline std::vector<std::string> each(const Json& items, const char* member) {
  std::vector<std::string> values;
  for (const Json& item : items) values.push_back(item.at(member));
  return values;
}

class Reporting : public Workspace {
 protected:
  /// The report of a script in which `run` stands for `framelane run` on this device.
  [[nodiscard]] Json report_of(const std::string& script, Device device = Device::cpu()) const {
    ok(fmt::format(R"(run() {{ framelane run --device {} --overwrite --report r.json "$@"; }}; {})", name(device),
                   script));
    return Json::parse(read("r.json"));
  }
};

}  // namespace framelane::test
