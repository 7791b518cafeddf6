#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace framelane::io {

/// A path in which `%d` or `%05d` stands for a number, `{time}` for a time, and `%%` for a percent sign.
class NamePattern {
 public:
  /// Throws a UsageError for a second number, or for one in a folder's name.
  explicit NamePattern(std::string_view text);

  /// With `name` in place of `{name}`. Nothing in it is taken for a mark.
  [[nodiscard]] NamePattern with_name(std::string_view name) const;

  [[nodiscard]] bool numbered() const { return digits_.has_value(); }
  [[nodiscard]] bool named() const { return text().find("{name}") != std::string::npos; }
  [[nodiscard]] bool timed() const { return is_timed_; }
  /// For messages.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string path(std::int64_t number, std::string_view time = "{time}") const;
  /// Whether some number gives a path that ends in this file's name.
  [[nodiscard]] bool matches(std::string_view file_name) const;

 private:
  /// The path is the head, and if it is numbered then the number in at least so many digits and the tail.
  std::string head_;
  std::optional<int> digits_;
  std::string tail_;
  bool is_timed_ = false;
};

}  // namespace framelane::io
