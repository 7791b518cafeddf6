#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace framelane::cuda {

/// A compiled kernel's place in the disk cache. The cache only saves time, so nothing that is wrong with it is an
/// error: a damaged entry is a missing one, and an entry that cannot be written is left out.
class CacheEntry {
 public:
  /// `ingredients` is everything that the image depends on.
  explicit CacheEntry(std::span<const std::string_view> ingredients);

  [[nodiscard]] std::optional<std::string> read() const;
  /// Other threads and processes see the whole entry or none.
  void write(std::string_view image) const;

 private:
  [[nodiscard]] std::string checksum(std::string_view image) const;

  std::string key_;
  /// Empty if the user has no home.
  std::filesystem::path folder_;
};

}  // namespace framelane::cuda
