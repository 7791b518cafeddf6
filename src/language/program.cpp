#include "language/program.hpp"

#include "ops/compression.hpp"
#include "ops/conversion.hpp"
#include "ops/delivery.hpp"
#include "ops/lists.hpp"
#include "ops/storage.hpp"

namespace framelane::language {

struct Program::Parsed {
  struct Delivery {
    Output output;
    /// For an encoder, the picture that goes into it.
    ValueId value = 0;
    ValueKind kind = ValueKind::picture;
    std::optional<int> jpeg_quality{};
  };

  Script script;
  std::vector<Delivery> deliveries{};
};

Program::Program(std::string_view text, std::span<const Output> outputs) {
  Parsed parsed{parse(text)};
  for (const Output& output : outputs) {
    const Script& script = parsed.script;
    const ValueId value = script.value_for(output, "the output");
    const ValueKind kind = script.kind_for(output, value);
    const bool is_encoded = kind != ValueKind::picture && !is_list(kind);
    Parsed::Delivery delivery{output, is_encoded ? script.maker_of(value).input : value,
                              is_list(kind) ? kind : ValueKind::picture};
    if (kind == ValueKind::jpeg || (kind == ValueKind::picture && output.kinds.front() == ValueKind::jpeg)) {
      const ops::JpegSettings jpeg =
          kind == ValueKind::jpeg ? ops::JpegSettings::of(script.maker_of(value).arguments) : ops::JpegSettings{};
      delivery.output = {output.name, jpeg.formats, Matrix::bt601, Range::full};
      delivery.kind = ValueKind::jpeg;
      delivery.jpeg_quality = jpeg.quality;
    }
    parsed.deliveries.push_back(std::move(delivery));
  }
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
}

const Script& Program::script() const { return parsed_->script; }

std::vector<ValueKind> Program::output_kinds() const {
  std::vector<ValueKind> kinds;
  for (const Parsed::Delivery& delivery : parsed_->deliveries) kinds.push_back(delivery.kind);
  return kinds;
}

Lowered Program::lower(const FrameType& input, bool as_planar, double aspect) const {
  check_size(input.size.width, input.size.height);
  Lowered lowered;
  ops::Builder builder;
  builder.begin_step("input");
  std::vector<ops::Picture> values{ops::load_input(builder, input)};
  if (as_planar) values.front().preferred = planar(input.format);
  std::vector<double> aspects{aspect};
  lowered.results.push_back(describe(values.front()));

  for (const Step& step : parsed_->script.steps) {
    builder.begin_step(step.text);
    try {
      if (!step.descriptor->takes_any_numbers) ops::check_counts(values[step.input], step.descriptor->name);
      lowered.inputs.push_back({values[step.input].size, values[step.input].peak()});
      const ops::Descriptor& descriptor = *step.descriptor;
      const ops::Call call{builder, values[step.input], step.arguments, values};
      const bool is_picture = descriptor.gives == ValueKind::picture;
      ops::Picture result = descriptor.lower != nullptr ? descriptor.lower(call) : ops::Picture{};
      if (result.origin && result.origin->step != builder.step()) result.origin.reset();
      aspects.push_back(descriptor.aspect != nullptr ? descriptor.aspect(call, aspects[step.input])
                                                     : aspects[step.input]);
      lowered.results.emplace_back(is_picture ? describe(result) : ops::describe(descriptor.gives));
      values.push_back(std::move(result));
    } catch (const UsageError& error) {
      throw mistake(parsed_->script.text, step.blame(error), error.what());
    }
  }

  for (const auto& [output, value, kind, jpeg_quality] : parsed_->deliveries) {
    builder.begin_step(output.name.empty() ? "output" : "output @" + output.name);
    const auto index = static_cast<int>(lowered.outputs.size());
    ops::Picture picture = values[value];
    if (is_list(kind)) {
      ops::deliver_list(builder, *picture.list, index);
    } else {
      if (picture.list) picture = ops::drawn_on(builder, values[parsed_->script.source_of(value)], picture);
      picture = ops::fitted_to(builder, picture, output);
      ops::store_output(builder, picture, index);
    }
    lowered.lists.push_back(picture.list);
    lowered.outputs.push_back(picture.type());
    lowered.jpeg_qualities.push_back(jpeg_quality);
    lowered.aspects.push_back(aspects[value]);
    lowered.results.emplace_back(is_list(kind) ? ops::describe(kind) : describe(picture));
  }
  lowered.graph = std::move(builder).finish();
  return lowered;
}

}  // namespace framelane::language
