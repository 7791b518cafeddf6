#include "io/sinks/output_path.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "io/source.hpp"

namespace framelane::io {
namespace {

namespace fs = std::filesystem;

/// A pipe or a device holds nothing that writing could destroy.
bool is_stream(const fs::path& path) {
  std::error_code absent;
  return fs::is_fifo(path, absent) || fs::is_character_file(path, absent);
}

bool is_taken(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::is_regular_file(a, absent) && fs::equivalent(a, b, absent);
}

/// With the links and dots of its existing part resolved.
fs::path real(const fs::path& path) {
  std::error_code unreadable;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), unreadable);
  return unreadable ? fs::absolute(path) : resolved;
}

/// In UTC, since local time repeats an hour each autumn.
std::string stamp_of(std::chrono::system_clock::time_point date) {
  const auto ms = std::chrono::floor<std::chrono::milliseconds>(date.time_since_epoch()).count();
  return fmt::format("{:%Y-%m-%dT%H-%M-%S}.{:03}Z", fmt::gmtime(static_cast<std::time_t>(ms / 1000)), ms % 1000);
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

OutputPath::OutputPath(std::string_view text, const Input& input, Context& context, bool overwrite)
    : context_(context),
      standard_output_(text == "-"),
      overwrite_(overwrite),
      pattern_(standard_output_ ? "/dev/stdout" : text) {
  const Listing* listing = context.listing(input);
  const std::vector<fs::path> inputs = listing != nullptr ? listing->pictures : std::vector{file_of(input)};
  for (const fs::path& file : inputs) {
    if (const std::optional<FileId> id = file_id(file)) inputs_.insert(*id);
  }
  if (listing == nullptr) {
    pattern_ = pattern_.with_name(stem_of(input));
  } else if (pattern_.named()) {
    name_after(inputs);
  }
}

void OutputPath::name_after(const std::vector<fs::path>& pictures) {
  for (const fs::path& picture : pictures) stems_.push_back(picture.stem());
  for (std::int64_t index = 0; index < std::ssize(pictures); ++index) {
    const auto [file, is_new] = named_files_.emplace(real(path(index)), index);
    if (is_new) continue;
    throw UsageError(fmt::format("{} and {} would both be written to {}; add %d to the output's name",
                                 pictures[file->second].string(), pictures[index].string(), path(index).string()));
  }
}

std::string OutputPath::name() const { return standard_output_ ? "standard output" : pattern_.text(); }

fs::path OutputPath::path(std::int64_t index, std::string_view time) const {
  return (stems_.empty() ? pattern_ : pattern_.with_name(stems_[index % stems_.size()])).path(index, time);
}

bool OutputPath::matches(const fs::path& candidate) const {
  if (!stems_.empty()) return named_files_.contains(real(candidate));
  if (!pattern_.numbered() || pattern_.timed())
    return real(candidate) == real(path(0)) || same_file(candidate, path(0));
  return pattern_.matches(candidate.filename().native()) && real(folder_of(candidate)) == real(folder_of(path(0)));
}

std::vector<fs::path> OutputPath::existing() const {
  std::vector<fs::path> found;
  if (pattern_.timed()) return found;  // Its names lie in the future, and each is checked when it comes.
  if (!stems_.empty()) {
    for (const auto& [file, index] : named_files_) {
      if (is_taken(file)) found.push_back(file);
    }
    return found;
  }
  // A path such as new/../old.mp4 leads nowhere now, but will once its folders are made.
  const fs::path folder = path(0).has_parent_path() ? real(folder_of(path(0))) : "";
  if (!numbered()) {
    if (const fs::path file = folder / path(0).filename(); is_taken(file)) found.push_back(file);
    return found;
  }
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, absent)) {
    if (matches(entry.path())) found.push_back(entry.path());
  }
  return found;
}

void OutputPath::check_against_input() const {
  for (const fs::path& file : existing()) check_not_input(file);
}

void OutputPath::check_not_input(const fs::path& target) const {
  if (const std::optional<FileId> id = file_id(target); id && inputs_.contains(*id)) {
    throw UsageError(fmt::format("{} is the input, which is never overwritten", numbered() ? target.string() : name()));
  }
}

void OutputPath::check_against(const OutputPath& other) const {
  if (writes_one_of(other) || other.writes_one_of(*this)) {
    throw UsageError(fmt::format("the outputs {} and {} would write the same file", other.name(), name()));
  }
}

bool OutputPath::writes_one_of(const OutputPath& other) const {
  // Two numbered names that share any file share the shortest or the longest of one of them.
  return matches(other.path(0)) || matches(other.path(1'000'000'000)) ||
         std::ranges::any_of(other.named_files_, [&](const auto& file) { return matches(file.first); });
}

void OutputPath::check_against_existing() const {
  if (!standard_output_) {
    for (const fs::path& file : existing()) check_replaceable(file);
  } else if (File::standard_output(context_).is_terminal()) {
    throw UsageError("standard output is a terminal; send the frames to a pipe or a file");
  }
}

void OutputPath::check_replaceable(const fs::path& target) const {
  if (is_stream(target)) return;
  std::error_code dangling;
  if (fs::exists(target, dangling) && !fs::is_regular_file(target, dangling)) {
    throw UsageError(fmt::format("{} exists and is not a file", target.string()));
  }
  if (!overwrite_) throw UsageError(fmt::format("{} exists; add --overwrite to replace it", target.string()));
}

File& OutputPath::begin(const Tags& first) {
  return file_.emplace(open(path(first.index, pattern_.timed() ? stamp_of(first.date) : "")));
}

File OutputPath::open(const fs::path& target) {
  if (standard_output_) return File::standard_output(context_);
  if (is_stream(target)) return File::attach(target, context_);

  std::error_code error;
  fs::create_directories(folder_of(target), error);
  if (error) throw Error(fmt::format("cannot make the folder {}: {}", folder_of(target).string(), error.message()));
  if (std::optional<File> file = File::create(target, fs::perms::all)) return std::move(*file);

  check_not_input(target);
  check_replaceable(target);
  // A link stays a link, and a private file stays private.
  const fs::path old = fs::is_symlink(target) ? real(target) : target;
  const fs::perms permissions = fs::status(old, error).permissions();
  // An earlier partial file may be all that is left of something, so it is passed over.
  for (int attempt = 1;; ++attempt) {
    const std::string mark = attempt == 1 ? "partial" : fmt::format("partial{}", attempt);
    const fs::path partial = fs::path(old).replace_extension(mark + old.extension().string());
    if (std::optional<File> file = File::create(partial, permissions)) {
      replacement_ = {partial, old};
      return std::move(*file);
    }
  }
}

void OutputPath::end() {
  if (!file_) return;
  if (replacement_) file_->sync();
  file_->close();
  file_.reset();
  if (is_series()) commit();
}

void OutputPath::commit() {
  if (!replacement_) return;
  std::error_code error;
  fs::rename(replacement_->partial, replacement_->target, error);
  if (error) throw Error(fmt::format("cannot replace {}: {}", replacement_->target.string(), error.message()));
  replacement_.reset();
}

std::optional<fs::path> OutputPath::uncommitted() const {
  return replacement_ ? std::optional(replacement_->partial) : std::nullopt;
}

}  // namespace framelane::io
