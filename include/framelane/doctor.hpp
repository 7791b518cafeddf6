#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framelane/api.hpp"

namespace framelane {

/// How one part of this machine, or of this build, stands.
struct Finding {
  /// Missing covers whatever limits what can be done. Wrong means that the self-test got wrong results.
  enum class Status : std::uint8_t { ok, missing, wrong };

  /// Such as `cpu`, `cuda:0 nvenc` or `camera /dev/video0`.
  std::string name{};
  Status status = Status::ok;
  /// What there is, or why there is not. It may have several lines.
  std::string detail{};
  /// How to get it, unless it is ok.
  std::string remedy{};
  /// Of a bandwidth.
  std::optional<double> bytes_per_second{};
};

/// Tries out each part, which takes some seconds. It starts CUDA on every GPU, opens idle cameras without changing
/// them, and asks the local network for GigE Vision ones.
[[nodiscard]] FRAMELANE_API std::vector<Finding> doctor();
[[nodiscard]] FRAMELANE_API std::string_view name(Finding::Status status);
/// What `framelane doctor --json` prints.
[[nodiscard]] FRAMELANE_API std::string to_json(std::span<const Finding> findings);

}  // namespace framelane
