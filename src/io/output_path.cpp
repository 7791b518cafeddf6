#include "io/output_path.hpp"

#include <fmt/format.h>

#include <system_error>

#include "io/source.hpp"

namespace framelane::io {
namespace {

namespace fs = std::filesystem;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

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

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

OutputPath::OutputPath(std::string_view text, const Input& input, bool overwrite)
    : input_(file_of(input)), standard_output_(text == "-"), overwrite_(overwrite) {
  std::string_view rest = standard_output_ ? "/dev/stdout" : text;
  const auto consume = [&](std::string_view prefix) {
    const bool found = rest.starts_with(prefix);
    if (found) rest.remove_prefix(prefix.size());
    return found;
  };
  const auto set_digits = [&](int digits) {
    if (digits_) throw UsageError(fmt::format("{} has more than one frame number; write %% for a percent sign", text));
    digits_ = digits;
  };
  while (!rest.empty()) {
    std::string& part = digits_ ? tail_ : head_;
    if (consume("{name}")) {
      part += stem_of(input);
    } else if (consume("%%")) {
      part += '%';
    } else if (consume("%d")) {
      set_digits(1);
    } else if (rest.size() >= 4 && rest.starts_with("%0") && is_digit(rest[2]) && rest[3] == 'd') {
      set_digits(rest[2] - '0');
      rest.remove_prefix(4);
    } else {
      part += rest.front();
      rest.remove_prefix(1);
    }
  }
  if (tail_.find('/') != std::string::npos) {
    throw UsageError(fmt::format("{} numbers a folder; the frame number belongs in the file's name", text));
  }
}

std::string OutputPath::name() const {
  if (standard_output_) return "standard output";
  if (!digits_) return head_;
  return *digits_ > 1 ? fmt::format("{}%0{}d{}", head_, *digits_, tail_) : fmt::format("{}%d{}", head_, tail_);
}

fs::path OutputPath::path(std::int64_t index) const {
  return digits_ ? fmt::format("{}{:0{}}{}", head_, index, *digits_, tail_) : head_;
}

bool OutputPath::matches(const fs::path& candidate) const {
  if (!digits_) return real(candidate) == real(head_) || same_file(candidate, head_);
  const std::string before = fs::path(head_).filename();
  const std::string file = candidate.filename();
  if (file.size() < before.size() + tail_.size() + std::max(*digits_, 1)) return false;
  const std::string number = file.substr(before.size(), file.size() - before.size() - tail_.size());
  return file.starts_with(before) && file.ends_with(tail_) && std::ranges::all_of(number, is_digit) &&
         (number[0] != '0' || std::ssize(number) <= std::max(*digits_, 1)) &&
         real(folder_of(candidate)) == real(folder_of(path(0)));
}

std::vector<fs::path> OutputPath::existing() const {
  // A path such as new/../old.mp4 leads nowhere now, but will once its folders are made.
  const fs::path folder = fs::path(head_).has_parent_path() ? real(folder_of(path(0))) : "";
  std::vector<fs::path> found;
  if (!digits_) {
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
  if (same_file(target, input_)) {
    throw UsageError(fmt::format("{} is the input, which is never overwritten", digits_ ? target.string() : name()));
  }
}

void OutputPath::check_against(const OutputPath& other) const {
  // Two patterns that share any name share the shortest or the longest of one of them.
  for (const std::int64_t index : {0, 1'000'000'000}) {
    if (matches(other.path(index)) || other.matches(path(index))) {
      throw UsageError(fmt::format("the outputs {} and {} would write the same file", other.name(), name()));
    }
  }
}

void OutputPath::check_against_existing() const {
  if (!standard_output_) {
    for (const fs::path& file : existing()) check_replaceable(file);
  } else if (File::standard_output().is_terminal()) {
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

File& OutputPath::begin(std::int64_t index) { return file_.emplace(open(path(index))); }

File OutputPath::open(const fs::path& target) {
  if (standard_output_) return File::standard_output();
  if (is_stream(target)) return File::attach(target);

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
