#include "language/program.hpp"

#include "ops/compression.hpp"
#include "ops/conversion.hpp"
#include "ops/delivery.hpp"
#include "ops/storage.hpp"

namespace framelane::language {

struct Program::Parsed {
  struct Delivery {
    Output output;
    /// A picture: for an encoder, the one that goes into it.
    ValueId value = 0;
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
    const ValueKind kind = script.kind_of(value);
    Parsed::Delivery delivery{output, kind == ValueKind::picture ? value : script.maker_of(value).input};
    if (kind == ValueKind::jpeg || (kind == ValueKind::picture && output.kinds.front() == ValueKind::jpeg)) {
      const ops::JpegSettings jpeg =
          kind == ValueKind::jpeg ? ops::JpegSettings::of(script.maker_of(value).arguments) : ops::JpegSettings{};
      delivery.output = {output.name, jpeg.formats, Matrix::bt601, Range::full};
      delivery.jpeg_quality = jpeg.quality;
    }
    parsed.deliveries.push_back(std::move(delivery));
  }
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
}

const Script& Program::script() const { return parsed_->script; }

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
      ops::check_counts(values[step.input], step.descriptor->name);
      lowered.inputs.push_back({values[step.input].size, values[step.input].peak()});
      const ops::Descriptor& descriptor = *step.descriptor;
      const ops::Call call{builder, values[step.input], step.arguments, values};
      const bool is_picture = descriptor.gives == ValueKind::picture;
      ops::Picture result = is_picture ? descriptor.lower(call) : ops::Picture{};
      if (result.origin && result.origin->step != builder.step()) result.origin.reset();
      aspects.push_back(descriptor.aspect != nullptr ? descriptor.aspect(call, aspects[step.input])
                                                     : aspects[step.input]);
      lowered.results.emplace_back(is_picture ? describe(result) : ops::describe(descriptor.gives));
      values.push_back(std::move(result));
    } catch (const UsageError& error) {
      throw mistake(parsed_->script.text, step.blame(error), error.what());
    }
  }

  for (const auto& [output, value, jpeg_quality] : parsed_->deliveries) {
    builder.begin_step(output.name.empty() ? "output" : "output @" + output.name);
    const ops::Picture picture = ops::fitted_to(builder, values[value], output);
    ops::store_output(builder, picture, static_cast<int>(lowered.outputs.size()));
    lowered.outputs.push_back(picture.type());
    lowered.jpeg_qualities.push_back(jpeg_quality);
    lowered.aspects.push_back(aspects[value]);
    lowered.results.push_back(describe(picture));
  }
  lowered.graph = std::move(builder).finish();
  return lowered;
}

}  // namespace framelane::language
