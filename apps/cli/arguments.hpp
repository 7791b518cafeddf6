#pragma once

#include <cstdint>
#include <string>

#include "framelane/run.hpp"

namespace framelane::cli {

struct Request {
  enum class Command : std::uint8_t { print, run, explain, bench, ops, doctor };

  Command command = Command::print;
  Job job{};
  /// The help or the version to print, or the step that `ops` is asked about.
  std::string text{};
  bool markdown = false;
  bool json = false;
};

/// Throws a UsageError for a wrong command line.
[[nodiscard]] Request parse_arguments(int count, const char* const* arguments);

}  // namespace framelane::cli
