#include "io/sources/cameras/v4l2/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <system_error>
#include <vector>

#include "image/parse.hpp"
#include "io/sources/cameras/control_values.hpp"

namespace framelane::io::v4l2 {
namespace {

using Query = v4l2_query_ext_ctrl;

struct ShortName {
  std::string_view name;
  std::array<std::uint32_t, 2> ids;
  /// The control that overrides them, and its value for leaving them alone.
  std::uint32_t automatic;
  std::int32_t manual;
};

constexpr std::array<ShortName, 2> short_names{{
    {"exposure", {V4L2_CID_EXPOSURE, V4L2_CID_EXPOSURE_ABSOLUTE}, V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL},
    {"gain", {V4L2_CID_GAIN, V4L2_CID_ANALOGUE_GAIN}, V4L2_CID_AUTOGAIN, 0},
}};

/// "White Balance, Automatic" becomes white_balance_automatic.
std::string identifier(std::string_view title) {
  std::string name;
  bool is_between_words = false;
  for (const unsigned char letter : title) {
    const bool is_in_word = std::isalnum(letter) != 0;
    if (is_in_word && is_between_words && !name.empty()) name += '_';
    if (is_in_word) name += static_cast<char>(std::tolower(letter));
    is_between_words = !is_in_word;
  }
  return name;
}

std::string name_of(const Query& query) { return identifier(text_of(query.name, sizeof query.name)); }

/// Those that have a single value.
std::vector<Query> controls_of(const Device& device) {
  std::vector<Query> all;
  Query query{};
  for (query.id = V4L2_CTRL_FLAG_NEXT_CTRL; device.ask(VIDIOC_QUERY_EXT_CTRL, &query);
       query.id |= V4L2_CTRL_FLAG_NEXT_CTRL) {
    const bool is_single = query.type != V4L2_CTRL_TYPE_CTRL_CLASS && query.nr_of_dims == 0;
    if (is_single && (query.flags & V4L2_CTRL_FLAG_DISABLED) == 0) all.push_back(query);
  }
  return all;
}

bool is_read_only(const Query& query) { return (query.flags & V4L2_CTRL_FLAG_READ_ONLY) != 0; }

const Query* find_control(const std::vector<Query>& all, std::string_view name) {
  auto found = std::ranges::find(all, name, name_of);
  for (const ShortName& short_name : short_names) {
    for (const std::uint32_t id : short_name.ids) {
      if (found == all.end() && name == short_name.name) found = std::ranges::find(all, id, &Query::id);
    }
  }
  return found == all.end() ? nullptr : &*found;
}

std::vector<std::string> settable_names(const std::vector<Query>& all) {
  std::vector<std::string> names;
  for (const Query& query : all) {
    if (!is_read_only(query)) names.push_back(name_of(query));
  }
  for (const ShortName& short_name : short_names) {
    const Query* meant = find_control(all, short_name.name);
    if (meant != nullptr && name_of(*meant) != short_name.name) names.emplace_back(short_name.name);
  }
  return names;
}

std::int32_t menu_value(const Device& device, const Query& query, const Control& control) {
  const std::optional<std::int64_t> number = parse_integer(control.value);
  std::vector<std::string> names;
  std::vector<std::string> legal;
  for (std::int64_t index = query.minimum; index <= query.maximum; ++index) {
    v4l2_querymenu item{};
    item.id = query.id;
    item.index = index;
    if (!device.ask(VIDIOC_QUERYMENU, &item)) continue;  // Menus have holes.
    const std::string name = query.type == V4L2_CTRL_TYPE_MENU ? identifier(text_of(item.name, sizeof item.name))
                                                               : std::to_string(item.value);
    if (number ? *number == index : identifier(control.value) == name) return static_cast<std::int32_t>(index);
    if (!number) names.push_back(name);
    legal.push_back(fmt::format("{} ({})", index, name));
  }
  throw wrong_choice(control, names, legal);
}

/// A string's value points into `text`.
v4l2_ext_control value_of(const Device& device, const Query& query, const Control& control, std::string& text) {
  v4l2_ext_control value{};
  value.id = query.id;
  const Steps steps{query.minimum, query.maximum, static_cast<std::int64_t>(query.step)};
  switch (query.type) {
    case V4L2_CTRL_TYPE_BUTTON:
      break;
    case V4L2_CTRL_TYPE_BOOLEAN:
      value.value = boolean_value(control) ? 1 : 0;
      break;
    case V4L2_CTRL_TYPE_MENU:
    case V4L2_CTRL_TYPE_INTEGER_MENU:
      value.value = menu_value(device, query, control);
      break;
    case V4L2_CTRL_TYPE_INTEGER64:
      value.value64 = integer_value(control, steps);
      break;
    case V4L2_CTRL_TYPE_BITMASK: {
      const auto legal = static_cast<std::uint32_t>(query.maximum);
      const auto bits = static_cast<std::uint32_t>(integer_value(control, {0, legal}));
      if ((bits & ~legal) != 0) throw wrong_value(control, fmt::format("bits of {:#x}", legal));
      value.value = static_cast<std::int32_t>(bits);
      break;
    }
    case V4L2_CTRL_TYPE_STRING:
      if (!steps.has(std::ssize(control.value))) {
        throw wrong_value(control, fmt::format("{} to {} characters", steps.least, steps.most));
      }
      text = control.value;
      value.size = text.size() + 1;
      value.string = text.data();
      break;
    default:
      value.value = static_cast<std::int32_t>(integer_value(control, steps));
  }
  return value;
}

int write(const Device& device, v4l2_ext_control value) {
  v4l2_ext_controls values{};
  values.count = 1;
  values.controls = &value;
  return device.attempt(VIDIOC_S_EXT_CTRLS, &values);
}

int switch_automatic_off(const Device& device, const std::vector<Query>& all, std::string_view name) {
  const auto short_name = std::ranges::find(short_names, name, &ShortName::name);
  if (short_name == short_names.end() || std::ranges::count(all, short_name->automatic, &Query::id) == 0) return 0;
  v4l2_ext_control manual{};
  manual.id = short_name->automatic;
  manual.value = short_name->manual;
  return write(device, manual);
}

}  // namespace

void set_control(const Device& device, const Control& control) {
  // Asked for each time, since one control can change another's range.
  const std::vector<Query> all = controls_of(device);
  const std::string name = identifier(control.name);
  const Query* query = find_control(all, name);
  if (query == nullptr) throw unknown_control(control, settable_names(all));
  if (is_read_only(*query)) throw refused_control(control, "it is read-only");

  std::string text;
  const v4l2_ext_control value = value_of(device, *query, control, text);
  int error = switch_automatic_off(device, all, name);
  if (error == 0) error = write(device, value);
  if (error == 0) return;
  if (error != ENODEV && (query->flags & V4L2_CTRL_FLAG_INACTIVE) != 0) {
    throw refused_control(control, "it is inactive; switch its automatic control off before it");
  }
  if (error == EINVAL || error == ERANGE || error == EACCES) {
    throw refused_control(control, std::generic_category().message(error));
  }
  device.fail(fmt::format("set {} on", name), error);
}

}  // namespace framelane::io::v4l2
