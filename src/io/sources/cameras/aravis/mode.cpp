#include "io/sources/cameras/aravis/mode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "io/sources/cameras/aravis/controls.hpp"
#include "io/sources/cameras/aravis/formats.hpp"
#include "io/sources/cameras/modes.hpp"

namespace framelane::io::aravis {
namespace {

std::optional<double> current_rate(const Camera& camera) {
  Failure failure;
  const double fps = arv_camera_get_frame_rate(camera.get(), failure.slot());
  return failure ? std::nullopt : credible_rate(fps);
}

bool has_rate(const Camera& camera, double fps) {
  const std::optional<double> current = current_rate(camera);
  return current && is_same_rate(*current, fps);
}

Mode current_mode(const Camera& camera) {
  Mode mode{.code = camera.call(arv_camera_get_pixel_format, camera.get()), .fps = current_rate(camera)};
  camera.call(arv_camera_get_region, camera.get(), &mode.x, &mode.y, &mode.size.width, &mode.size.height);
  return mode;
}

/// Of the formats that we read.
std::vector<std::uint32_t> offered_codes(const Camera& camera) {
  guint count = 0;
  const Array<gint64> all(camera.call(arv_camera_dup_available_pixel_formats, camera.get(), &count));
  std::vector<std::uint32_t> codes(all.get(), all.get() + count);
  std::erase_if(codes, [](std::uint32_t code) { return !format_of(code); });
  return codes;
}

Steps offered_lengths(const Camera& camera, const char* side) {
  Steps steps{.step = camera.call(arv_camera_get_integer_increment, camera.get(), side)};
  camera.call(arv_camera_get_integer_bounds, camera.get(), side, &steps.least, &steps.most);
  return steps;
}

/// They depend on the format, and shrink as the region moves away from the corner.
Sizes offered_sizes(const Camera& camera) {
  return {offered_lengths(camera, "Width"), offered_lengths(camera, "Height")};
}

/// They depend on the format, the size and the exposure. Nothing if it has no rate to set.
std::optional<Rates> offered_rates(const Camera& camera) {
  Failure failure;
  Rates rates;
  arv_camera_get_frame_rate_bounds(camera.get(), &rates.least, &rates.most, failure.slot());
  return failure || rates.least > rates.most ? std::nullopt : std::optional(rates);
}

void set_region(const Camera& camera, int x, int y, Size size) {
  camera.call(arv_camera_set_region, camera.get(), x, y, size.width, size.height);
}

/// Turns the triggers off too.
void run_freely(const Camera& camera, double fps) {
  // Aravis leaves the last trigger selected, and a TriggerMode among the controls would go to that one.
  constexpr const char* selector = "TriggerSelector";
  const bool has_selector = camera.call(arv_camera_is_feature_available, camera.get(), selector) != FALSE;
  const std::string selected = has_selector ? text_of(camera.call(arv_camera_get_string, camera.get(), selector)) : "";
  camera.call(arv_camera_set_frame_rate, camera.get(), fps);
  if (has_selector) camera.call(arv_camera_set_string, camera.get(), selector, selected.c_str());
}

/// Leaves the triggers as they are.
void write_rate(const Camera& camera, double fps) {
  ArvGcFeatureNode* feature = camera.feature({"AcquisitionFrameRate", "AcquisitionFrameRateAbs"});
  Failure refusal;  // Reading the rate back shows it.
  if (ARV_IS_GC_FLOAT(feature)) arv_gc_float_set_value(ARV_GC_FLOAT(feature), fps, refusal.slot());
}

// Each of these returns whether the camera took it.

bool choose_format(const Camera& camera, const Input& input, std::uint32_t current) {
  if (!input.format && format_of(current)) return true;
  const std::vector<std::uint32_t> codes = offered_codes(camera);
  if (codes.empty()) return false;
  std::vector<Format> formats;
  for (const std::uint32_t code : codes) formats.push_back(*format_of(code));
  const std::optional<Format> carrier = input.format ? carrier_of(*input.format, formats) : formats.front();
  if (!carrier) return false;
  if (format_of(current) == carrier) return true;
  const std::uint32_t code = *std::ranges::find(codes, carrier, format_of);
  camera.call(arv_camera_set_pixel_format, camera.get(), code);
  return current_mode(camera).code == code;
}

bool choose_size(const Camera& camera, Size size) {
  const Mode current = current_mode(camera);
  if (current.size == size) return true;
  if (current.x != 0 || current.y != 0) set_region(camera, 0, 0, current.size);
  if (!offered_sizes(camera).has(size)) return false;
  set_region(camera, 0, 0, size);
  return current_mode(camera).size == size;
}

bool could_have_rate(const Camera& camera, double fps) {
  const std::optional<Rates> rates = offered_rates(camera);
  return rates && is_same_rate(std::clamp(fps, rates->least, rates->most), fps);
}

bool choose_rate_and_set_controls(const Camera& camera, const Input& input) {
  // The rate comes first, since setting it turns the triggers off. A shorter exposure among the controls may then
  // allow one that was out of reach.
  const bool may_come_later = !input.controls.empty() && offered_rates(camera);
  if (input.fps && !may_come_later && !could_have_rate(camera, *input.fps)) return false;
  if (input.fps) run_freely(camera, *input.fps);
  const bool is_settled = !input.fps || has_rate(camera, *input.fps);
  for (const Control& control : input.controls) set_control(camera, control);
  if (is_settled) return true;
  if (could_have_rate(camera, *input.fps)) write_rate(camera, *input.fps);
  return has_rate(camera, *input.fps);
}

void restore(const Camera& camera, const Mode& before) {
  if (current_mode(camera).code != before.code) camera.call(arv_camera_set_pixel_format, camera.get(), before.code);
  const Mode now = current_mode(camera);
  if (now.size != before.size || now.x != before.x || now.y != before.y) {
    set_region(camera, before.x, before.y, before.size);
  }
  if (before.fps && !has_rate(camera, *before.fps)) write_rate(camera, *before.fps);
}

}  // namespace

std::vector<std::string> list_modes(const Camera& camera) {
  std::vector<std::string> formats;
  for (const std::uint32_t code : offered_codes(camera)) formats.emplace_back(name(*format_of(code)));
  if (formats.empty()) return {"only " + text_of(camera.call(arv_camera_get_pixel_format_as_string, camera.get()))};
  std::vector<std::string> lines{fmt::format("{}", fmt::join(formats, ", ")), "  " + offered_sizes(camera).text()};
  if (const std::optional<Rates> rates = offered_rates(camera)) {
    const Size size = current_mode(camera).size;
    lines.push_back(
        fmt::format("  {} fps at {}x{}, with its present exposure", rates->text(), size.width, size.height));
  }
  return lines;
}

Mode set_up(const Camera& camera, const Input& input) {
  // A program that was killed leaves it running, with its mode locked. One that is not running may refuse this.
  arv_camera_stop_acquisition(camera.get(), Failure().slot());
  if (camera.feature({"AcquisitionMode"}) != nullptr &&
      camera.call(arv_camera_get_acquisition_mode, camera.get()) != ARV_ACQUISITION_MODE_CONTINUOUS) {
    camera.call(arv_camera_set_acquisition_mode, camera.get(), ARV_ACQUISITION_MODE_CONTINUOUS);
  }
  const Mode before = current_mode(camera);
  if (choose_format(camera, input, before.code) && (!input.size || choose_size(camera, *input.size)) &&
      choose_rate_and_set_controls(camera, input)) {
    return current_mode(camera);
  }
  const std::vector<std::string> modes = list_modes(camera);
  restore(camera, before);
  throw lacks_mode(camera.name(), input, modes);
}

}  // namespace framelane::io::aravis
