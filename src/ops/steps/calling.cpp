#include "ops/delivery.hpp"
#include "ops/descriptor.hpp"
#include "ops/recolour.hpp"
#include "ops/storage.hpp"

namespace framelane::ops {
namespace {

Picture call_back(const Call& call) {
  Builder& builder = call.builder;
  const Picture lent = lend(builder, fitted_to(builder, call.input, {}), call.arguments.get<std::string>("name"));
  // Deep RGB is lent as 16 bits, and later steps' levels are still in its own counts.
  return lent.encoding == call.input.encoding ? lent : recoloured(builder, lent, call.input.encoding);
}

}  // namespace

std::vector<Descriptor> calling_steps() {
  return {{.name = "call",
           .summary = "Lets a C++ program's own function read and change the picture",
           .details = "See [a step of your own](cpp.md#a-step-of-your-own). The command line has no such functions.",
           .example = "gray | call inspect | sobel",
           .parameters = {{.name = "name",
                           .summary = "The function's, among the pipeline's callbacks",
                           .takes = Takes::name,
                           .positional = true}},
           .lower = call_back,
           .takes_any_numbers = true}};
}

}  // namespace framelane::ops
