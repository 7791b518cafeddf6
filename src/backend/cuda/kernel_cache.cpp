#include "backend/cuda/kernel_cache.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

namespace framelane::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_length = 32;

/// Each part is hashed alone first, so that moving text from one to the next changes the result.
std::string digest(std::span<const std::string_view> parts) {
  std::vector<XXH128_hash_t> hashes;
  for (const std::string_view part : parts) hashes.push_back(XXH3_128bits(part.data(), part.size()));
  const XXH128_hash_t whole = XXH3_128bits(hashes.data(), std::span(hashes).size_bytes());
  return fmt::format("{:016x}{:016x}", whole.high64, whole.low64);
}

fs::path path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

fs::path cache_folder() {
  if (auto chosen = path_in("FRAMELANE_CACHE"); !chosen.empty()) return chosen;
  if (const auto caches = path_in("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "framelane";
  if (const auto home = path_in("HOME"); home.is_absolute()) return home / ".cache" / "framelane";
  return {};
}

}  // namespace

CacheEntry::CacheEntry(std::span<const std::string_view> ingredients)
    : key_(digest(ingredients)), folder_(cache_folder()) {}

std::optional<std::string> CacheEntry::read() const {
  if (folder_.empty()) return std::nullopt;
  // Another process may replace the entry at any time, so its length and its bytes come from one opening.
  std::ostringstream bytes;
  bytes << std::ifstream(folder_ / key_, std::ios::binary).rdbuf();
  const std::string_view stored = bytes.view();
  const std::string_view image = stored.substr(std::min(stored.size(), digest_length));
  if (!stored.starts_with(checksum(image))) return std::nullopt;
  return std::string(image);
}

void CacheEntry::write(std::string_view image) const {
  if (folder_.empty()) return;
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) return;

  const fs::path draft = folder_ / fmt::format("{}.{:08x}.partial", key_, std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << checksum(image) << image;
  file.close();
  if (file) fs::rename(draft, folder_ / key_, error);
  if (!file || error) fs::remove(draft, error);
}

/// Covers the key too, so that an entry under another's name counts as damaged.
std::string CacheEntry::checksum(std::string_view image) const {
  return digest(std::array<std::string_view, 2>{key_, image});
}

}  // namespace framelane::cuda
