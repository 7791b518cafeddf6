#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "framelane/error.hpp"
#include "framelane/format.hpp"

namespace framelane::ops {

inline constexpr int max_window = 255;

/// What a parameter takes, and the type of `Value` that it becomes.
enum class Takes : std::uint8_t {
  word,       ///< Word
  integer,    ///< int
  number,     ///< double
  bitrate,    ///< int, from bits a second such as `800k` or `8M`
  numbers,    ///< std::vector<double>, from a list with commas
  window,     ///< Size, from `N` or `WxH`
  size,       ///< Size
  sides,      ///< Size, in which a side that was left out is zero
  format,     ///< Format
  reference,  ///< Reference
  file,       ///< std::filesystem::path, from a name that may stand in quotes
  name,       ///< std::string
};

/// An index into `Parameter::words`.
struct Word {
  std::size_t index = 0;
};

/// A value's name without the `@`, and its index, which the parser fills in.
struct Reference {
  std::string name;
  std::size_t value = 0;
};

using Value =
    std::variant<Word, int, double, std::vector<double>, Size, Format, Reference, std::filesystem::path, std::string>;

/// What of a step's input gives a number its meaning, and so bounds a slider more closely than its range does.
enum class Scale : std::uint8_t { none, counts, columns, rows };

/// The size and the highest count of a step's input.
struct Extent {
  Size size;
  int peak = 0;
};

struct Parameter {
  std::string_view name;
  std::string_view summary;
  Takes takes = Takes::word;
  /// The range of an integer, a number or a bitrate.
  double low = 0;
  double high = 0;
  Scale scale = Scale::none;
  /// Words that it takes, besides any other values.
  std::vector<std::string_view> words{};
  /// Its default, as it would be typed.
  std::string_view preset{};
  /// What holds without it, where no one value does. With neither this nor a preset it must be given.
  std::string_view otherwise{};
  /// Whether its value may follow the step's name without `name=`.
  bool positional = false;
  /// Whether a window must have a middle pixel.
  bool odd = false;
};

/// In words.
[[nodiscard]] std::string legal_values(const Parameter& parameter);

/// Throws a UsageError that gives the legal values.
[[nodiscard]] Value parse_value(const Parameter& parameter, std::string_view text);

/// Whether the text is letters, digits, `_` and `-`.
[[nodiscard]] bool is_name(std::string_view text);
/// Whether it is `@` and a name.
[[nodiscard]] bool is_reference(std::string_view text);

/// The values of one step's parameters, presets included.
class Arguments {
 public:
  void set(std::string_view name, Value value) { values_.insert_or_assign(name, std::move(value)); }
  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }

  template <class Type>
  [[nodiscard]] const Type& get(std::string_view name) const {
    return std::get<Type>(values_.at(name));
  }

  /// Nothing if it was left out, or is of its other type.
  template <class Type>
  [[nodiscard]] std::optional<Type> find(std::string_view name) const {
    if (!has(name) || !std::holds_alternative<Type>(values_.at(name))) return std::nullopt;
    return get<Type>(name);
  }

  /// What the word stands for, given one meaning for each of the parameter's words.
  template <class Type>
  [[nodiscard]] std::optional<Type> choice(std::string_view name, const std::vector<Type>& meanings) const {
    const std::optional<Word> word = find<Word>(name);
    return word ? std::optional(meanings.at(word->index)) : std::nullopt;
  }

 private:
  std::map<std::string_view, Value> values_;
};

/// A mistake that one argument is to blame for, which is where its caret goes.
class ArgumentError : public UsageError {
 public:
  ArgumentError(std::string_view parameter, const std::string& message) : UsageError(message), parameter_(parameter) {}

  [[nodiscard]] std::string_view parameter() const { return parameter_; }

 private:
  std::string_view parameter_;
};

}  // namespace framelane::ops
