#include "language/parser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "image/names.hpp"

namespace framelane::language {
namespace {

using ops::Descriptor;
using ops::Parameter;

bool is_step_name(std::string_view word) { return std::ranges::count(ops::descriptors(), word, &Descriptor::name) > 0; }

/// The parameter that a word without `name=` is for.
const Parameter& positional_parameter(const Step& step, std::string_view word) {
  const Descriptor& descriptor = *step.descriptor;
  const auto parameter = std::ranges::find(descriptor.parameters, true, &Parameter::positional);
  const bool is_free = parameter != descriptor.parameters.end() && !step.arguments.has(parameter->name);
  // A step's name is a value in `convert gray` and `call track`.
  const bool takes_any_word =
      is_free && (parameter->takes == ops::Takes::format || parameter->takes == ops::Takes::name);
  if (takes_any_word || (is_free && !is_step_name(word))) return *parameter;

  if (is_step_name(word) || word.starts_with('@')) throw UsageError(fmt::format("put '|' before {}", quote(word)));
  if (descriptor.parameters.empty()) throw UsageError(fmt::format("{} takes no value", descriptor.name));
  std::vector<std::string_view> names;
  for (const Parameter& other : descriptor.parameters) {
    if (std::ranges::count(other.words, word) > 0) throw UsageError(fmt::format("write {}={}", other.name, word));
    names.push_back(other.name);
  }
  if (parameter != descriptor.parameters.end() && parameter->takes == ops::Takes::file) {
    throw UsageError(fmt::format("{} takes one file; put a name with blanks in quotes", descriptor.name));
  }
  throw UsageError(fmt::format("{} is one value too many for {}; write NAME=VALUE for {}", quote(word), descriptor.name,
                               alternatives(names)));
}

/// Fills in the presets, and checks the arguments as a whole.
void complete(Step& step) {
  const Descriptor& descriptor = *step.descriptor;
  for (const Parameter& parameter : descriptor.parameters) {
    if (step.arguments.has(parameter.name) || !parameter.otherwise.empty()) continue;
    if (parameter.preset.empty()) {
      throw UsageError(fmt::format("{} needs its {}, as in '{}'; use {}", descriptor.name, parameter.name,
                                   descriptor.example, legal_values(parameter)));
    }
    step.arguments.set(parameter.name, parse_value(parameter, parameter.preset));
  }
  if (descriptor.check != nullptr) descriptor.check(step.arguments);
}

/// script = chain {";" chain};  chain = [item {"|" item}];  item = "@"name | step {[name "="] value}
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), tokens_(tokens_of(text)), script_{std::string(text)} {}

  Script script() && {
    for (; next_ < tokens_.size(); ++next_) {
      if (peek().text != ";") chain();
    }
    return std::move(script_);
  }

 private:
  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  const Token& take() { return tokens_[next_++]; }

  bool take_if(std::string_view punctuation) {
    if (peek().text != punctuation) return false;
    ++next_;
    return true;
  }

  /// Takes the word that has to follow the token before it.
  const Token& word(std::string_view what) {
    if (peek().is_word()) return take();
    if (next_ == 0 || tokens_[next_ - 1].text == ";") {
      throw mistake(text_, peek().span, fmt::format("{} is missing before '{}'", what, peek().text));
    }
    const Token& before = tokens_[next_ - 1];
    throw mistake(text_, before.span, fmt::format("{} is missing after '{}'", what, before.text));
  }

  /// Puts a caret under the token for any error that `work` throws.
  template <class Work>
  decltype(auto) at(const Token& token, Work work) const {
    try {
      return work();
    } catch (const UsageError& error) {
      throw mistake(text_, token.span, error.what());
    }
  }

  void chain() {
    ValueId value = 0;
    bool is_first = true;
    do {
      const Token& head = word("a step");
      if (!head.text.starts_with('@')) {
        value = step(head, value);
        if (!is_first && script_.steps.back().descriptor->starts_chain) {
          throw mistake(text_, head.span, fmt::format("{} starts a chain, so put ';' before it", head.text));
        }
      } else if (is_first) {
        value = at(head, [&] { return script_.value_named(name(head)); });
      } else if (!script_.names.emplace(at(head, [&] { return name(head); }), value).second) {
        throw mistake(text_, head.span,
                      fmt::format("{} already names a value; to read it, start a chain with it", head.text));
      }
      if (!peek().ends_step()) throw mistake(text_, peek().span, fmt::format("put '|' before {}", quote(peek().text)));
      is_first = false;
    } while (take_if("|"));
    script_.last = value;
  }

  static std::string name(const Token& token) {
    if (ops::is_reference(token.text)) return token.text.substr(1);
    throw UsageError(fmt::format("{} is not a name; use letters, digits, _ and - after the @", quote(token.text)));
  }

  ValueId step(const Token& head, ValueId input) {
    if (script_.steps.size() == max_steps) {
      throw mistake(text_, head.span, fmt::format("the pipeline is past the limit of {} steps", max_steps));
    }
    Step step{.descriptor = at(head, [&] { return &ops::descriptor(head.text); }),
              .input = input,
              .text = head.text,
              .span = head.span};
    at(head, [&] { check_kind(input, step.descriptor->takes, step); });
    if (peek().text == "=") {
      throw mistake(text_, peek().span,
                    fmt::format("a step's value follows a blank, as in '{}'", step.descriptor->example));
    }
    while (!peek().ends_step()) argument(step);
    try {
      complete(step);
    } catch (const UsageError& error) {
      throw mistake(text_, step.blame(error), error.what());
    }
    script_.steps.push_back(std::move(step));
    return script_.steps.size();
  }

  void argument(Step& step) {
    if (!peek().is_word()) throw mistake(text_, peek().span, "a parameter's name is missing before '='");
    const Token& first = take();
    const bool is_named = take_if("=");
    const Parameter& parameter = *at(first, [&] {
      return is_named ? &parameter_named(*step.descriptor, first.text) : &positional_parameter(step, first.text);
    });
    if (step.arguments.has(parameter.name)) {
      throw mistake(text_, first.span, fmt::format("{} is given twice", parameter.name));
    }
    const Token& value = is_named ? word("a value") : first;
    step.arguments.set(parameter.name, at(value, [&] { return resolved(parse_value(parameter, value.text), step); }));
    step.value_spans[parameter.name] = value.span;
    step.span.end = value.span.end;
    step.text += is_named ? fmt::format(" {}={}", first.text, value.text) : " " + value.text;
  }

  [[nodiscard]] ops::Value resolved(ops::Value value, const Step& step) const {
    if (auto* reference = std::get_if<ops::Reference>(&value)) {
      reference->value = script_.value_named(reference->name);
      const bool may_be_list = step.descriptor->reads_lists && is_list(script_.kind_of(reference->value));
      may_be_list ? check_same_places(*reference, step) : check_kind(reference->value, ValueKind::picture, step);
    }
    return value;
  }

  /// A list can be scaled to a picture, and no more.
  void check_same_places(const ops::Reference& list, const Step& step) const {
    const auto moves_before = [&](ValueId value) {
      std::vector<std::string_view> moves;
      for (; value > 0; value = script_.maker_of(value).input) {
        const Step& maker = script_.maker_of(value);
        if (maker.descriptor->moves_pixels && maker.descriptor->name != "resize") moves.emplace_back(maker.text);
      }
      return moves;
    };
    const auto of_list = moves_before(list.value);
    const auto of_picture = moves_before(step.input);
    if (of_list == of_picture) return;
    const auto [one, other] = std::ranges::mismatch(of_list, of_picture);
    throw UsageError(
        fmt::format("@{} would land in the wrong place, since only one of it and this picture has been through {}",
                    list.name, quote(one != of_list.end() ? *one : *other)));
  }

  void check_kind(ValueId value, ValueKind wanted, const Step& step) const {
    const ValueKind given = script_.kind_of(value);
    if (given == wanted) return;
    const std::string advice = wanted != ValueKind::picture
                                   ? fmt::format("write '{}'", step.descriptor->example)
                                   : fmt::format("put it before {}", script_.maker_of(value).descriptor->name);
    throw UsageError(fmt::format("{} takes {}, and is given {}; {}", step.descriptor->name, ops::describe(wanted),
                                 ops::describe(given), advice));
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  Script script_;
};

}  // namespace

const Parameter& parameter_named(const Descriptor& descriptor, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : descriptor.parameters) {
    if (parameter.name == name) return parameter;
    names.push_back(parameter.name);
  }
  if (names.empty()) throw UsageError(fmt::format("{} has no parameters", descriptor.name));
  throw UsageError(unknown_name(fmt::format("{} parameter", descriptor.name), name, names));
}

Span Step::blame(const UsageError& error) const {
  const auto* argument_error = dynamic_cast<const ops::ArgumentError*>(&error);
  if (argument_error == nullptr || !value_spans.contains(argument_error->parameter())) return span;
  return value_spans.at(argument_error->parameter());
}

ValueId Script::value_named(const std::string& name) const {
  if (const auto named = names.find(name); named != names.end()) return named->second;
  std::vector<std::string> known;
  known.reserve(names.size());
  for (const auto& [other, value] : names) known.push_back("@" + other);
  throw UsageError(unknown_name("value", "@" + name, std::vector<std::string_view>(known.begin(), known.end())));
}

ValueKind Script::kind_of(ValueId value) const {
  return value == 0 ? ValueKind::picture : maker_of(value).descriptor->gives;
}

ValueId Script::value_for(const Output& output, std::string_view receiver) const {
  const auto is_taken = [&](ValueId value) { return std::ranges::count(output.kinds, kind_of(value)) > 0; };
  const ValueId meant = output.name.empty() ? last : value_named(output.name);
  if (is_taken(meant)) return meant;
  if (output.name.empty()) {
    for (ValueId value = steps.size(); value > 0; --value) {
      // One that takes pictures too is not diverted to a list that was made on the way.
      const bool is_aside = is_list(kind_of(value)) && is_taken(0);
      if (kind_of(value) != ValueKind::picture && !is_aside && is_taken(value)) return value;
    }
    if (meant > 0 && !is_list(kind_of(meant)) && is_taken(maker_of(meant).input)) return maker_of(meant).input;
  }
  if (is_list(kind_of(meant)) && is_taken(source_of(meant))) return meant;
  throw refusal(meant, receiver);
}

ValueKind Script::kind_for(const Output& output, ValueId value) const {
  return std::ranges::count(output.kinds, kind_of(value)) > 0 ? kind_of(value) : ValueKind::picture;
}

ValueId Script::source_of(ValueId value) const {
  const auto keeps_places = [](const Descriptor& step) { return !step.moves_pixels && !step.starts_chain; };
  while (value > 0 && keeps_places(*maker_of(value).descriptor)) value = maker_of(value).input;
  return value;
}

UsageError Script::refusal(ValueId value, std::string_view receiver) const {
  const std::string_view maker = value == 0 ? "the input" : maker_of(value).descriptor->name;
  return mistake(text, value == 0 ? Span{} : maker_of(value).span,
                 fmt::format("{} gives {}, which {} cannot hold", maker, ops::describe(kind_of(value)), receiver));
}

Script parse(std::string_view text) { return Parser(text).script(); }

}  // namespace framelane::language
