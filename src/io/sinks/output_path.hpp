#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/run.hpp"
#include "io/file.hpp"
#include "io/name_pattern.hpp"
#include "io/picture.hpp"

namespace framelane::io {

/// The file or numbered files of one output, and the rules that keep existing ones safe.
///
/// A new file is written under its own name. One that is to replace another is written as NAME.partial.EXT, and
/// `commit` renames it.
class OutputPath {
 public:
  /// `text` is `-` for standard output, or a path in which `{name}` stands for the input's stem, `%d` or `%05d` for
  /// a frame's index, `{time}` for its date and `%%` for a percent sign. If the input has a listing, the stem is each
  /// picture's own. Nothing is touched yet.
  OutputPath(std::string_view text, const Input& input, Context& context, bool overwrite);

  /// For messages.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_standard_output() const { return standard_output_; }
  /// Whether each file takes its name from one of several inputs.
  [[nodiscard]] bool named_after_inputs() const { return !stems_.empty(); }
  /// Whether its name has a frame's number in it, or that of each input.
  [[nodiscard]] bool numbered() const { return pattern_.numbered() || !stems_.empty(); }
  /// Whether each file that it begins has another name.
  [[nodiscard]] bool is_series() const { return numbered() || pattern_.timed(); }

  /// Each throws a UsageError if writing this output would harm the input, another output, or an existing file.
  void check_against_input() const;
  void check_against(const OutputPath& other) const;
  void check_against_existing() const;

  /// Starts the file that has this first frame, and makes its folders.
  [[nodiscard]] File& begin(const Tags& first);
  /// Closes the file, which is whole, and commits it if it is one of several.
  void end();
  /// Lets the ended file take the place of the old one, if there was one.
  void commit();
  /// The file that was begun to replace another and has not been committed, if any.
  [[nodiscard]] std::optional<std::filesystem::path> uncommitted() const;

 private:
  struct Replacement {
    std::filesystem::path partial;
    std::filesystem::path target;
  };

  void name_after(const std::vector<std::filesystem::path>& pictures);
  [[nodiscard]] std::filesystem::path path(std::int64_t index, std::string_view time = "{time}") const;
  [[nodiscard]] bool matches(const std::filesystem::path& candidate) const;
  [[nodiscard]] bool writes_one_of(const OutputPath& other) const;
  [[nodiscard]] std::vector<std::filesystem::path> existing() const;
  [[nodiscard]] File open(const std::filesystem::path& target);
  void check_not_input(const std::filesystem::path& target) const;
  void check_replaceable(const std::filesystem::path& target) const;

  Context& context_;
  std::set<FileId> inputs_;
  bool standard_output_;
  bool overwrite_;
  NamePattern pattern_;
  /// These are empty unless files are named after the pictures of a listing. Each real path has its frame's index.
  std::vector<std::string> stems_;
  std::map<std::filesystem::path, std::int64_t> named_files_;
  std::optional<File> file_;
  std::optional<Replacement> replacement_;
};

}  // namespace framelane::io
