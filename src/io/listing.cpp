#include "io/listing.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>

#include "io/address.hpp"
#include "io/name_pattern.hpp"
#include "io/source.hpp"

namespace framelane::io {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

bool exists_as_named(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

bool has_wildcard(const fs::path& path) { return path.native().find_first_of("*?[") != std::string::npos; }

/// Adds the entries whose names are wanted. An empty path is the current folder.
template <class Wanted>
void add_entries(Paths& found, const fs::path& folder, Wanted wanted) {
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (wanted(name)) found.push_back(folder / name);
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
    throw Error(fmt::format("cannot list {}: {}", folder.string(), error.message()));
  }
}

/// A part at a time, so that `Trip [2024]/*.jpg` finds the folder of that name.
Paths expand_glob(const fs::path& pattern) {
  Paths found{{}};
  for (const fs::path& part : pattern) {
    Paths deeper;
    for (const fs::path& folder : found) {
      if (exists_as_named(folder / part)) {
        deeper.push_back(folder / part);
      } else if (has_wildcard(part)) {
        add_entries(deeper, folder,
                    [&](const std::string& name) { return fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0; });
      }
    }
    found = std::move(deeper);
  }
  return found;
}

std::optional<Paths> expand(const fs::path& path) {
  Paths found;
  if (is_folder(path)) {
    add_entries(found, path, [](const std::string& name) { return !name.starts_with('.'); });
    return found;
  }
  if (exists_as_named(path)) return std::nullopt;
  const fs::path folder = path.parent_path();
  if (const NamePattern pattern(path.filename().native()); pattern.numbered()) {
    add_entries(found, folder, [&](const std::string& name) { return pattern.matches(name); });
    return found;
  }
  return has_wildcard(path) ? std::optional(expand_glob(path)) : std::nullopt;
}

/// Sorts as people do: without case, folder by folder, and with each run of digits as a number.
std::string natural_key(std::string_view path) {
  std::string key;
  while (!path.empty()) {
    const std::string_view run = path.substr(0, path.find_first_not_of("0123456789"));
    if (run.empty()) {
      key += path[0] == '/' ? '\0' : static_cast<char>(std::tolower(static_cast<unsigned char>(path[0])));
    } else {
      const std::string_view number = run.substr(std::min(run.find_first_not_of('0'), run.size()));
      key += fmt::format("{:03}{}", number.size(), number);
    }
    path.remove_prefix(std::max<std::size_t>(run.size(), 1));
  }
  return key;
}

Paths in_natural_order(const Paths& paths) {
  std::vector<std::pair<std::string, std::string>> keyed;
  for (const fs::path& path : paths) keyed.emplace_back(natural_key(path.native()), path);
  std::ranges::sort(keyed);
  Paths sorted;
  for (const auto& [key, path] : keyed) sorted.emplace_back(path);
  return sorted;
}

/// A link that leads nowhere counts, so that the picture is missed aloud. A pipe does not, as it might never end.
bool is_picture(const fs::path& path, const Input& input) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (fs::exists(status) && !fs::is_regular_file(status)) return false;
  return is_named_as_still(path) || (input.size && is_raw({.path = path, .size = input.size}));
}

bool is_clutter(const fs::path& path) {
  const std::string name = natural_key(path.filename().native());
  return name == "thumbs.db" || name == "desktop.ini";
}

}  // namespace

std::optional<Listing> list(const Input& input) {
  if (is_camera(input)) return std::nullopt;
  refuse_url(input.path);
  const std::optional<Paths> found = expand(file_of(input));
  if (!found) return std::nullopt;
  Listing listing;
  for (fs::path& path : in_natural_order(*found)) {
    if (!is_clutter(path)) (is_picture(path, input) ? listing.pictures : listing.others).push_back(std::move(path));
  }
  return listing;
}

}  // namespace framelane::io
