#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "framelane/pipeline.hpp"
#include "ops/parameter.hpp"
#include "ops/picture.hpp"

namespace framelane::ops {

/// What a step is given when it is lowered.
struct Call {
  Builder& builder;
  const Picture& input;
  const Arguments& arguments;
  /// The pipeline's values so far, which a Reference points into.
  std::span<const Picture> values;
};

/// All there is to know about a step. The parser, the lowering and the list of steps read nothing else.
struct Descriptor {
  std::string_view name;
  std::string_view summary;
  /// What else a user must know, in Markdown.
  std::string_view details{};
  std::string_view example;
  std::vector<Parameter> parameters{};
  /// Throws a UsageError for arguments that are each legal, but not together.
  void (*check)(const Arguments&) = nullptr;
  /// Throws a UsageError for an input that the step cannot take. A video encoder has no stages, so it has none.
  Picture (*lower)(const Call&) = nullptr;
  /// The width over the height of the result's pixels, given that of the input's. Null if they keep their shape.
  double (*aspect)(const Call&, double input) = nullptr;
  ValueKind takes = ValueKind::picture;
  ValueKind gives = ValueKind::picture;
  /// Whether it ignores its input, so that nothing may come before it.
  bool starts_chain = false;
  /// Whether what was at one place of its input may be at another of its result.
  bool moves_pixels = false;
  /// Whether a value that it names may be a list, as well as a picture.
  bool reads_lists = false;
  /// Whether its input may be floats or signed, as well as counts.
  bool takes_any_numbers = false;
};

/// The families of steps, one for each file in `steps/`.
std::vector<Descriptor> format_steps();
std::vector<Descriptor> geometry_steps();
std::vector<Descriptor> placement_steps();
std::vector<Descriptor> sensor_steps();
std::vector<Descriptor> tone_steps();
std::vector<Descriptor> smoothing_steps();
std::vector<Descriptor> morphology_steps();
std::vector<Descriptor> edge_steps();
std::vector<Descriptor> detection_steps();
std::vector<Descriptor> mask_steps();
std::vector<Descriptor> measuring_steps();
std::vector<Descriptor> encoder_steps();
std::vector<Descriptor> calling_steps();

/// Such as "an H.264 stream".
[[nodiscard]] std::string_view describe(ValueKind kind);

[[nodiscard]] std::span<const Descriptor> descriptors();
/// Throws a UsageError that offers the nearest name.
[[nodiscard]] const Descriptor& descriptor(std::string_view name);

}  // namespace framelane::ops
