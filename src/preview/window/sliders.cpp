#include "preview/window/sliders.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>

#include "language/editing.hpp"

namespace framelane::preview {
namespace {

using ops::Takes;
/// A parameter's new value as it would be typed, if the user has changed it. An empty one is the default.
using Typed = std::optional<std::string>;

constexpr const char* unset = "default";

/// One parameter's control, in the row of the current ImGui window.
class Control {
 public:
  Control(const Tuning& tuning, std::size_t step, const ops::Parameter& parameter)
      : script_(tuning.script),
        step_(step),
        arguments_(tuning.script.steps[step].arguments),
        input_(tuning.inputs[step]),
        parameter_(parameter),
        name_(parameter.name) {}

  [[nodiscard]] Typed show() const {
    switch (parameter_.takes) {
      case Takes::word:
      case Takes::format:
      case Takes::reference:
        return choice();
      case Takes::integer:
      case Takes::number:
      case Takes::bitrate:
        return number_or_word();
      case Takes::window:
        return window();
      case Takes::size:
      case Takes::sides:
        return sides();
      case Takes::numbers:
        return numbers();
      default:
        ImGui::LabelText(name_.c_str(), "%s", typed().c_str());
        return std::nullopt;
    }
  }

 private:
  [[nodiscard]] std::string typed() const {
    const auto& spans = script_.steps[step_].value_spans;
    if (const auto given = spans.find(parameter_.name); given != spans.end()) {
      return script_.text.substr(given->second.begin, given->second.end - given->second.begin);
    }
    return parameter_.preset.empty() ? unset : std::string(parameter_.preset);
  }

  /// All that it takes but numbers.
  [[nodiscard]] std::vector<std::string> words() const {
    std::vector<std::string> words(parameter_.words.begin(), parameter_.words.end());
    if (!parameter_.otherwise.empty()) words.emplace_back(unset);
    if (parameter_.takes == Takes::format) {
      for (const Format format : formats()) words.emplace_back(name(format));
    }
    for (const auto& [name, value] : script_.names) {
      if (parameter_.takes == Takes::reference && value <= step_) words.push_back("@" + name);
    }
    return words;
  }

  [[nodiscard]] Typed choice() const {
    Typed chosen;
    if (!ImGui::BeginCombo(name_.c_str(), typed().c_str())) return chosen;
    for (const std::string& word : words()) {
      if (ImGui::Selectable(word.c_str(), word == typed())) chosen = word == unset ? "" : word;
    }
    ImGui::EndCombo();
    return chosen;
  }

  [[nodiscard]] Typed number_or_word() const {
    Typed chosen = number();
    for (const std::string& word : words()) {
      if (word == typed()) continue;
      ImGui::SameLine();
      if (ImGui::SmallButton(word.c_str())) chosen = word == unset ? "" : word;
    }
    return chosen;
  }

  [[nodiscard]] double highest() const {
    const std::array<double, 4> by_scale{parameter_.high, 1.0 * input_.peak, 1.0 * input_.size.width,
                                         1.0 * input_.size.height};
    return std::min(parameter_.high, by_scale.at(static_cast<std::size_t>(parameter_.scale)));
  }

  [[nodiscard]] Typed number() const {
    const bool is_whole = parameter_.takes != Takes::number;
    const std::optional<double> given = is_whole ? std::optional<double>(arguments_.find<int>(parameter_.name))
                                                 : arguments_.find<double>(parameter_.name);
    const double low = parameter_.low;
    const double high = highest();
    double value = given.value_or(low);
    const bool spans_decades =
        parameter_.scale == ops::Scale::none && low > 0 && high >= 50 * low && (!is_whole || high > 100);
    const std::string shown = !given ? typed() : is_whole ? "%.0f" : "%.3f";
    if (!ImGui::SliderScalar(name_.c_str(), ImGuiDataType_Double, &value, &low, &high, shown.c_str(),
                             spans_decades ? ImGuiSliderFlags_Logarithmic : ImGuiSliderFlags_None)) {
      return std::nullopt;
    }
    return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
  }

  /// A square stays one until its height is moved.
  [[nodiscard]] Typed window() const {
    Size size = arguments_.find<Size>(parameter_.name).value_or(Size{1, 1});
    const bool is_square = size.width == size.height;
    const auto slider = [](const char* label, int& side) {
      return ImGui::SliderInt(label, &side, 1, ops::max_window, "%d", ImGuiSliderFlags_Logarithmic);
    };
    const bool has_width = slider(name_.c_str(), size.width);
    if (has_width && is_square) size.height = size.width;
    if (!slider("height", size.height) && !has_width) return std::nullopt;
    if (parameter_.odd) size = {size.width | 1, size.height | 1};
    return size.width == size.height ? fmt::format("{}", size.width) : fmt::format("{}x{}", size.width, size.height);
  }

  [[nodiscard]] Typed sides() const {
    Size size = arguments_.find<Size>(parameter_.name).value_or(Size{});
    const auto slider = [&](const char* label, int& side, int input) {
      const int least = parameter_.takes == Takes::sides ? 0 : 1;
      const int most = parameter_.scale != ops::Scale::none ? input : std::min(std::max(2 * input, 4096), max_side);
      return ImGui::SliderInt(label, &side, least, most, side == 0 ? "in proportion" : "%d");
    };
    const bool has_width = slider("width", size.width, input_.size.width);
    if (!slider("height", size.height, input_.size.height) && !has_width) return std::nullopt;
    const auto text = [](int side) { return side == 0 ? "" : std::to_string(side); };
    return text(size.width) + "x" + text(size.height);
  }

  [[nodiscard]] Typed numbers() const {
    std::vector<double> values = arguments_.find<std::vector<double>>(parameter_.name).value_or(std::vector<double>{});
    const std::size_t columns = values.size() > 4 && values.size() % 3 == 0 ? values.size() / 3 : values.size();
    bool has_changed = false;
    for (std::size_t first = 0; first < values.size(); first += columns) {
      const std::string label = fmt::format("{}##{}", first == 0 ? name_ : "", first);
      has_changed |= ImGui::DragScalarN(label.c_str(), ImGuiDataType_Double, &values[first], static_cast<int>(columns),
                                        0.005F, nullptr, nullptr, "%.3f");
    }
    return has_changed ? Typed(fmt::format("{:g}", fmt::join(values, ","))) : std::nullopt;
  }

  const language::Script& script_;
  std::size_t step_;
  const ops::Arguments& arguments_;
  ops::Extent input_;
  const ops::Parameter& parameter_;
  std::string name_;
};

}  // namespace

bool has_parameters(const Tuning& tuning) {
  return std::ranges::any_of(tuning.script.steps,
                             [](const auto& step) { return !step.descriptor->parameters.empty(); });
}

std::optional<Change> show_sliders(const Tuning& tuning) {
  std::optional<Change> change;
  for (std::size_t step = 0; step < tuning.script.steps.size(); ++step) {
    const std::vector<ops::Parameter>& parameters = tuning.script.steps[step].descriptor->parameters;
    const std::string label = language::label_of(tuning.script, step);
    if (parameters.empty() || !ImGui::CollapsingHeader(label.c_str(), ImGuiTreeNodeFlags_DefaultOpen)) continue;
    for (const ops::Parameter& parameter : parameters) {
      const std::string setting = fmt::format("{}.{}", label, parameter.name);
      ImGui::PushID(setting.c_str());
      ImGui::BeginGroup();
      if (const Typed value = Control(tuning, step, parameter).show()) change = {setting, *value};
      ImGui::EndGroup();
      if (ImGui::IsItemHovered() && !ImGui::IsItemActive())
        ImGui::SetTooltip("%s", std::string(parameter.summary).c_str());
      ImGui::PopID();
    }
  }
  return change;
}

}  // namespace framelane::preview
