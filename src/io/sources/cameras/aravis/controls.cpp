#include "io/sources/cameras/aravis/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "io/sources/cameras/control_values.hpp"

namespace framelane::io::aravis {
namespace {

using Feature = ArvGcFeatureNode;

struct ShortName {
  std::string_view name;
  std::array<const char*, 3> features;
  const char* automatic;
};

constexpr std::array<ShortName, 2> short_names{{
    {"exposure", {"ExposureTime", "ExposureTimeAbs", "ExposureTimeRaw"}, "ExposureAuto"},
    {"gain", {"Gain", "GainAbs", "GainRaw"}, "GainAuto"},
}};

Feature* feature_of(const Camera& camera, const ShortName& short_name) {
  const auto [standard, absolute, raw] = short_name.features;
  return camera.feature({standard, absolute, raw});
}

bool is_read_only(Feature* feature) {
  return arv_gc_feature_node_get_actual_access_mode(feature) == ARV_GC_ACCESS_MODE_RO;
}

/// Those in its categories. The rest are mostly the registers behind them.
std::vector<std::string> settable_names(const Camera& camera) {
  std::vector<std::string> names;
  for (const ShortName& short_name : short_names) {
    if (feature_of(camera, short_name) != nullptr) names.emplace_back(short_name.name);
  }
  std::vector<const char*> listed{"Root"};
  std::set<Feature*> seen;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    Feature* feature = camera.feature({listed[i]});
    if (feature == nullptr || !seen.insert(feature).second) continue;
    if (ARV_IS_GC_CATEGORY(feature)) {
      for (const GSList* in = arv_gc_category_get_features(ARV_GC_CATEGORY(feature)); in != nullptr; in = in->next) {
        listed.push_back(static_cast<const char*>(in->data));
      }
    } else if (!is_read_only(feature)) {
      names.push_back(text_of(listed[i]));
    }
  }
  return names;
}

std::string entry_value(const Camera& camera, ArvGcEnumeration* feature, const Control& control) {
  guint count = 0;
  const Array<const char*> entries(camera.call(arv_gc_enumeration_dup_available_string_values, feature, &count));
  const std::vector<std::string> names(entries.get(), entries.get() + count);
  const auto found =
      std::ranges::find_if(names, [&](const std::string& name) { return is_same_but_for_case(name, control.value); });
  if (found == names.end()) throw wrong_choice(control, names, names);
  return *found;
}

void write(const Camera& camera, Feature* feature, const Control& control, Failure& failure) {
  // The order matters, since an enumeration is an integer and a string too.
  if (ARV_IS_GC_COMMAND(feature)) {
    arv_gc_command_execute(ARV_GC_COMMAND(feature), failure.slot());
  } else if (ARV_IS_GC_ENUMERATION(feature)) {
    ArvGcEnumeration* choice = ARV_GC_ENUMERATION(feature);
    arv_gc_enumeration_set_string_value(choice, entry_value(camera, choice, control).c_str(), failure.slot());
  } else if (ARV_IS_GC_BOOLEAN(feature)) {
    arv_gc_boolean_set_value(ARV_GC_BOOLEAN(feature), boolean_value(control) ? TRUE : FALSE, failure.slot());
  } else if (ARV_IS_GC_FLOAT(feature)) {
    ArvGcFloat* number = ARV_GC_FLOAT(feature);
    const double least = camera.call(arv_gc_float_get_min, number);
    const double most = camera.call(arv_gc_float_get_max, number);
    arv_gc_float_set_value(number, number_value(control, least, most), failure.slot());
  } else if (ARV_IS_GC_INTEGER(feature)) {
    ArvGcInteger* integer = ARV_GC_INTEGER(feature);
    const Steps legal{camera.call(arv_gc_integer_get_min, integer), camera.call(arv_gc_integer_get_max, integer),
                      camera.call(arv_gc_integer_get_inc, integer)};
    arv_gc_integer_set_value(integer, integer_value(control, legal), failure.slot());
  } else if (ARV_IS_GC_STRING(feature)) {
    ArvGcString* text = ARV_GC_STRING(feature);
    const gint64 longest = camera.call(arv_gc_string_get_max_length, text);
    if (std::ssize(control.value) > longest) throw wrong_value(control, fmt::format("up to {} characters", longest));
    arv_gc_string_set_value(text, control.value.c_str(), failure.slot());
  } else {
    throw refused_control(control, "it takes no value");
  }
}

bool is_about_the_link(const Failure& failure) {
  return failure.is(ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_TIMEOUT) ||
         failure.is(ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_TRANSFER_ERROR) ||
         failure.is(ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_NOT_CONNECTED);
}

}  // namespace

void set_control(const Camera& camera, const Control& control) {
  const auto short_name = std::ranges::find(short_names, control.name, &ShortName::name);
  const bool is_short = short_name != short_names.end();
  Feature* feature = is_short ? feature_of(camera, *short_name) : camera.feature({control.name.c_str()});
  if (feature == nullptr || ARV_IS_GC_CATEGORY(feature)) throw unknown_control(control, settable_names(camera));
  if (is_short && camera.call(arv_camera_is_feature_available, camera.get(), short_name->automatic) != FALSE) {
    camera.call(arv_camera_set_string, camera.get(), short_name->automatic, "Off");
  }

  if (camera.call(arv_gc_feature_node_is_available, feature) == FALSE ||
      camera.call(arv_gc_feature_node_is_locked, feature) != FALSE) {
    throw refused_control(control, "another feature rules it out; set that one before it");
  }
  if (is_read_only(feature)) throw refused_control(control, "it is read-only");
  Failure failure;
  write(camera, feature, control, failure);
  if (failure && !is_about_the_link(failure)) throw refused_control(control, failure.message());
  camera.check(failure);
}

}  // namespace framelane::io::aravis
