#include "pipeline/caller.hpp"

#include <fmt/format.h>

#include "backend/cuda/driver.hpp"
#include "image/names.hpp"

namespace framelane {
namespace {

class Caller final : public Executor {
 public:
  Caller(graph::Call call, Callback callback, Memory memory)
      : call_(std::move(call)), callback_(std::move(callback)), memory_(memory) {}

  void run(std::span<const PlaneView> buffers, bool /*first_frame*/, Stream stream,
           const AfterPass& after_pass) override {
    View frame{.type = call_.type, .memory = memory_};
    for (std::size_t plane = 0; plane < call_.buffers.size(); ++plane)
      frame.planes[plane] = buffers[call_.buffers[plane]];
    try {
      callback_(frame, stream);
    } catch (...) {
      // Unwinding may free memory that the work queued so far still uses.
      if (memory_ == Memory::device) cuda::synchronise(stream);
      throw;
    }
    after_pass();
  }

 private:
  graph::Call call_;
  Callback callback_;
  Memory memory_;
};

}  // namespace

void check_calls(const language::Script& script, const Callbacks& callbacks) {
  std::vector<std::string_view> names;
  for (const auto& [name, callback] : callbacks) {
    if (callback) names.push_back(name);
  }
  for (const language::Step& step : script.steps) {
    if (step.descriptor->name != "call") continue;
    const auto& name = step.arguments.get<std::string>("name");
    if (std::ranges::count(names, name) > 0) continue;
    throw language::mistake(
        script.text, step.value_spans.at("name"),
        names.empty() ? fmt::format("there is no callback {}; a C++ program gives them in its options", quote(name))
                      : unknown_name("callback", name, names));
  }
}

std::unique_ptr<Executor> make_caller(const graph::Call& call, const Callbacks& callbacks, Device device) {
  return std::make_unique<Caller>(call, callbacks.at(call.name),
                                  device.kind == Device::Kind::cuda ? Memory::device : Memory::host);
}

}  // namespace framelane
