#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/run.hpp"
#include "io/file.hpp"

namespace framelane::io {

/// The file or numbered files of one output, and the rules that keep existing ones safe.
///
/// A new file is written under its own name. One that is to replace another is written as NAME.partial.EXT, and
/// `commit` renames it.
class OutputPath {
 public:
  /// `text` is `-` for standard output, or a path in which `{name}` stands for the input's stem, `%d` or `%05d` for
  /// a frame's index and `%%` for a percent sign. Nothing is touched yet.
  OutputPath(std::string_view text, const Input& input, bool overwrite);

  /// For messages.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool numbered() const { return digits_.has_value(); }

  /// Each throws a UsageError if writing this output would harm the input, another output, or an existing file.
  void check_against_input() const;
  void check_against(const OutputPath& other) const;
  void check_against_existing() const;

  /// Starts the file whose first frame has this index, and makes its folders.
  [[nodiscard]] File& begin(std::int64_t index);
  /// Closes the file, which is whole.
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

  [[nodiscard]] std::filesystem::path path(std::int64_t index) const;
  [[nodiscard]] bool matches(const std::filesystem::path& candidate) const;
  [[nodiscard]] std::vector<std::filesystem::path> existing() const;
  [[nodiscard]] File open(const std::filesystem::path& target);
  void check_not_input(const std::filesystem::path& target) const;
  void check_replaceable(const std::filesystem::path& target) const;

  std::filesystem::path input_;
  bool standard_output_;
  bool overwrite_;
  /// The path is the head, and if it is numbered then the index in at least so many digits and the tail.
  std::string head_;
  std::optional<int> digits_;
  std::string tail_;
  std::optional<File> file_;
  std::optional<Replacement> replacement_;
};

}  // namespace framelane::io
