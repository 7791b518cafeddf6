#include "language/program.hpp"

#include "language/parser.hpp"
#include "ops/conversion.hpp"
#include "ops/delivery.hpp"
#include "ops/storage.hpp"

namespace framelane::language {

struct Program::Parsed {
  struct Delivery {
    Output output;
    ValueId value = 0;
  };

  std::string text;
  Script script;
  std::vector<Delivery> deliveries{};
};

Program::Program(std::string_view text, std::span<const Output> outputs) {
  Parsed parsed{std::string(text), parse(text)};
  for (const Output& output : outputs) {
    parsed.deliveries.push_back(
        {output, output.name.empty() ? parsed.script.last : parsed.script.value_named(output.name)});
  }
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
}

Lowered Program::lower(const FrameType& input, bool as_planar) const {
  check_size(input.size.width, input.size.height);
  Lowered lowered;
  ops::Builder builder;
  builder.begin_step("input");
  std::vector<ops::Picture> values{ops::load_input(builder, input)};
  if (as_planar) values.front().preferred = planar(input.format);

  for (const Step& step : parsed_->script.steps) {
    builder.begin_step(step.text);
    try {
      ops::Picture result = step.descriptor->lower({builder, values[step.input], step.arguments, values});
      if (result.origin && result.origin->step != builder.step()) result.origin.reset();
      values.push_back(std::move(result));
    } catch (const UsageError& error) {
      throw mistake(parsed_->text, step.blame(error), error.what());
    }
  }
  for (const ops::Picture& value : values) lowered.results.push_back(describe(value));

  for (const auto& [output, value] : parsed_->deliveries) {
    builder.begin_step(output.name.empty() ? "output" : "output @" + output.name);
    const ops::Picture picture = ops::fitted_to(builder, values[value], output);
    ops::store_output(builder, picture, static_cast<int>(lowered.outputs.size()));
    lowered.outputs.push_back(picture.type());
    lowered.results.push_back(describe(picture));
  }
  lowered.graph = std::move(builder).finish();
  return lowered;
}

}  // namespace framelane::language
