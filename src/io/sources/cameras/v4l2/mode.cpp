#include "io/sources/cameras/v4l2/mode.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "io/sources/cameras/v4l2/offers.hpp"

namespace framelane::io::v4l2 {
namespace {

struct Choice {
  std::uint32_t fourcc = 0;
  Size size{};
  std::optional<double> fps{};
};

v4l2_format current_format(const Device& device) {
  v4l2_format format{};
  format.type = device.buffer_type();
  device.require(VIDIOC_G_FMT, &format, "query");
  return format;
}

Description description_of(const v4l2_format& format) {
  if (V4L2_TYPE_IS_MULTIPLANAR(format.type)) return format.fmt.pix_mp;
  const v4l2_pix_format& single = format.fmt.pix;
  Description description{};
  description.width = single.width;
  description.height = single.height;
  description.pixelformat = single.pixelformat;
  description.field = single.field;
  description.colorspace = single.colorspace;
  description.ycbcr_enc = single.ycbcr_enc;
  description.quantization = single.quantization;
  description.xfer_func = single.xfer_func;
  description.num_planes = 1;
  description.plane_fmt[0].bytesperline = single.bytesperline;
  return description;
}

/// The stride and the colour are left to the driver.
v4l2_format request_for(const Device& device, const Choice& choice) {
  v4l2_format format{};
  format.type = device.buffer_type();
  const auto fill = [&](auto& description) {
    description.width = choice.size.width;
    description.height = choice.size.height;
    description.pixelformat = choice.fourcc;
    description.field = V4L2_FIELD_NONE;
  };
  device.is_multi_planar() ? fill(format.fmt.pix_mp) : fill(format.fmt.pix);
  return format;
}

bool describes(const Description& description, const Choice& choice) {
  // One field below the other would pass for a frame.
  const bool is_stacked = description.field == V4L2_FIELD_SEQ_TB || description.field == V4L2_FIELD_SEQ_BT;
  return description.pixelformat == choice.fourcc && size_of(description) == choice.size && !is_stacked;
}

/// A driver that cannot set its rate does nothing, which reading it back shows.
void set_rate(const Device& device, double fps) {
  v4l2_streamparm parameters{};
  parameters.type = device.buffer_type();
  const Ratio rate = to_ratio(fps);
  parameters.parm.capture.timeperframe = {static_cast<std::uint32_t>(rate.denominator),
                                          static_cast<std::uint32_t>(rate.numerator)};
  const int error = device.attempt(VIDIOC_S_PARM, &parameters);
  if (error != 0 && error != EINVAL && error != ENOTTY) device.fail("set the rate of", error);
}

double distance(double a, double b) { return std::abs(std::log(std::max(a, 1e-9) / std::max(b, 1e-9))); }

std::vector<std::uint32_t> fitting_fourccs(const Device& device, const Input& input) {
  std::vector<std::uint32_t> fourccs = offered_fourccs(device);
  std::vector<Format> formats;
  for (const std::uint32_t fourcc : fourccs) {
    if (const std::optional<Format> format = format_of(fourcc)) formats.push_back(*format);
  }
  const std::optional<Format> carrier = input.format ? carrier_of(*input.format, formats) : std::nullopt;
  std::erase_if(fourccs, [&](std::uint32_t fourcc) {
    if (input.motion_jpeg) return !is_motion_jpeg(fourcc);
    return input.format ? !carrier || format_of(fourcc) != carrier : !is_readable(fourcc);
  });
  return fourccs;
}

std::vector<Size> fitting_sizes(const Device& device, std::uint32_t fourcc, const Input& input, Size current) {
  const Size preferred = input.size.value_or(current);
  const std::vector<Sizes> offered = offered_sizes(device, fourcc);
  std::vector<Size> fitting;
  // The size that it has may come from a crop or from the signal, and be in no list.
  if (offered.empty() || (preferred == current && fourcc == description_of(current_format(device)).pixelformat)) {
    v4l2_format trial = request_for(device, {fourcc, preferred});
    fitting.push_back(device.ask(VIDIOC_TRY_FMT, &trial) ? size_of(description_of(trial)) : preferred);
  }
  for (const Sizes& sizes : offered) {
    const Size largest{static_cast<int>(sizes.widths.most), static_cast<int>(sizes.heights.most)};
    fitting.push_back(sizes.has(preferred) ? preferred : largest);
  }
  if (input.size) std::erase_if(fitting, [&](Size size) { return size != *input.size; });
  return fitting;
}

/// Where the driver lists no rates, the wanted one is worth trying.
double nearest_rate(const std::vector<Rates>& offered, double wanted) {
  if (offered.empty()) return wanted;
  const auto nearest_in = [&](const Rates& rates) { return std::clamp(wanted, rates.least, rates.most); };
  return nearest_in(
      std::ranges::min(offered, {}, [&](const Rates& rates) { return distance(nearest_in(rates), wanted); }));
}

std::optional<Choice> best_choice(const Device& device, const Input& input, const Mode& current) {
  const Size current_size = size_of(current.description);
  const std::optional<double> wanted_fps = input.fps ? input.fps : current.fps;
  std::vector<Choice> choices;
  for (const std::uint32_t fourcc : fitting_fourccs(device, input)) {
    for (const Size size : fitting_sizes(device, fourcc, input, current_size)) {
      Choice choice{fourcc, size};
      if (wanted_fps) choice.fps = nearest_rate(offered_rates(device, fourcc, size), *wanted_fps);
      if (!input.fps || is_same_rate(*choice.fps, *input.fps)) choices.push_back(choice);
    }
  }
  if (choices.empty()) return std::nullopt;
  return std::ranges::min(choices, {}, [&](const Choice& choice) {
    const bool keeps_rate = !wanted_fps || is_same_rate(*choice.fps, *wanted_fps);
    return std::tuple(
        distance(choice.size.width, current_size.width) + distance(choice.size.height, current_size.height),
        keeps_rate ? 0 : distance(*choice.fps, *wanted_fps), choice.fourcc != current.description.pixelformat,
        is_motion_jpeg(choice.fourcc));
  });
}

/// Returns whether the camera took it, since a driver succeeds with whatever it finds nearest.
bool apply(const Device& device, const Choice& choice, const Input& input) {
  // Setting the same format again would undo the stride and the crop that another program has set up.
  if (!describes(description_of(current_format(device)), choice)) {
    v4l2_format request = request_for(device, choice);
    const int error = device.attempt(VIDIOC_S_FMT, &request);
    if (error != 0 && error != EINVAL) device.fail("set the mode of", error);
  }
  if (choice.fps && choice.fps != current_mode(device).fps) set_rate(device, *choice.fps);
  const Mode taken = current_mode(device);
  return describes(taken.description, choice) && (!input.fps || !taken.fps || is_same_rate(*taken.fps, *input.fps));
}

}  // namespace

Mode current_mode(const Device& device) {
  Mode mode{description_of(current_format(device))};
  v4l2_streamparm parameters{};
  parameters.type = device.buffer_type();
  const v4l2_fract& interval = parameters.parm.capture.timeperframe;
  if (device.ask(VIDIOC_G_PARM, &parameters) && interval.numerator != 0) {
    mode.fps = credible_rate(static_cast<double>(interval.denominator) / interval.numerator);
  }
  return mode;
}

void choose_mode(const Device& device, const Input& input) {
  const Mode before = current_mode(device);
  if (const std::optional<Choice> choice = best_choice(device, input, before)) {
    v4l2_format format_before = current_format(device);
    if (apply(device, *choice, input)) return;
    device.require(VIDIOC_S_FMT, &format_before, "restore the mode of");
    if (before.fps) set_rate(device, *before.fps);
  }
  throw lacks_mode(device.name(), input, list_modes(device));
}

}  // namespace framelane::io::v4l2
