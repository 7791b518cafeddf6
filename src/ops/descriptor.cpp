#include "ops/descriptor.hpp"

#include <algorithm>

#include "framelane/steps.hpp"
#include "image/names.hpp"

namespace framelane {
namespace ops {

std::span<const Descriptor> descriptors() {
  static const std::vector<Descriptor> all = [] {
    std::vector<Descriptor> list;
    for (const auto family :
         {format_steps, geometry_steps, placement_steps, sensor_steps, tone_steps, smoothing_steps, morphology_steps,
          edge_steps, detection_steps, mask_steps, measuring_steps, encoder_steps, calling_steps}) {
      std::ranges::move(family(), std::back_inserter(list));
    }
    return list;
  }();
  return all;
}

std::string_view describe(ValueKind kind) {
  switch (kind) {
    case ValueKind::picture:
      break;
    case ValueKind::jpeg:
      return "JPEG files";
    case ValueKind::h264:
      return "an H.264 stream";
    case ValueKind::hevc:
      return "an HEVC stream";
    case ValueKind::blobs:
      return "a list of blobs";
    case ValueKind::corners:
      return "a list of corners";
    case ValueKind::tracks:
      return "a list of tracks";
  }
  return "a picture";
}

const Descriptor& descriptor(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Descriptor& known : descriptors()) {
    if (known.name == name) return known;
    names.push_back(known.name);
  }
  throw UsageError(unknown_name("step", name, names));
}

}  // namespace ops

StepInfo step(std::string_view name) {
  const ops::Descriptor& descriptor = ops::descriptor(name);
  StepInfo info{std::string(descriptor.name),
                std::string(descriptor.summary),
                std::string(descriptor.details),
                std::string(descriptor.example),
                {}};
  for (const ops::Parameter& parameter : descriptor.parameters) {
    info.parameters.push_back({std::string(parameter.name), std::string(parameter.summary), legal_values(parameter),
                               std::string(parameter.preset.empty() ? parameter.otherwise : parameter.preset),
                               parameter.positional});
  }
  return info;
}

std::vector<StepInfo> steps() {
  std::vector<StepInfo> all;
  for (const ops::Descriptor& descriptor : ops::descriptors()) all.push_back(step(descriptor.name));
  return all;
}

}  // namespace framelane
