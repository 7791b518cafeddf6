#include "framelane/pipeline.hpp"

#include <fmt/format.h>

#include <optional>

#include "backend/cpu/executor.hpp"
#include "backend/cuda/executor.hpp"
#include "framelane/error.hpp"
#include "graph/rewrite.hpp"
#include "image/layout.hpp"
#include "language/program.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/explain.hpp"
#include "pipeline/memory.hpp"

namespace framelane {
namespace {

void check_outputs(const View& input, std::span<const View> outputs, std::span<const FrameType> types) {
  if (outputs.size() != types.size()) {
    throw UsageError(fmt::format("the pipeline has {} outputs, but {} views were given", types.size(), outputs.size()));
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const View& output = outputs[i];
    if (output.type.format != types[i].format || output.type.size != types[i].size) {
      throw UsageError(fmt::format("output {} is {}, but its view is {}", i, name(types[i]), name(output.type)));
    }
    check_view(output);
    if (overlap(output, input)) throw UsageError(fmt::format("output {} overlaps the input", i));
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap(output, outputs[j])) throw UsageError(fmt::format("outputs {} and {} overlap", j, i));
    }
  }
}

}  // namespace

class Pipeline::Impl {
 public:
  /// What is kept for as long as frames keep their type and device.
  struct Ready {
    FrameType input;
    Device device;
    std::vector<FrameType> outputs;
    Engine engine;
  };

  Impl(std::string_view text, PipelineOptions chosen) : options(std::move(chosen)), program(text, options.outputs) {
    if (options.threads < 0) throw UsageError(fmt::format("cannot run on {} threads", options.threads));
    if (options.outputs.empty()) throw UsageError("a pipeline needs at least one output");
  }

  [[nodiscard]] language::Lowered lower(const FrameType& input) const {
    check_size(input.size.width, input.size.height);
    language::Lowered lowered = program.lower(input, options.planar_input);
    if (options.rewrite) graph::rewrite(lowered.graph);
    return lowered;
  }

  [[nodiscard]] graph::Plan plan(const graph::Graph& graph, Device device) const {
    return device.kind == Device::Kind::cuda ? cuda::plan(graph, options.fuse) : cpu::plan(graph, options.fuse);
  }

  [[nodiscard]] Engine engine(const graph::Graph& graph, Device device) const {
    graph::Plan planned = plan(graph, device);
    std::vector<graph::Buffer> buffers = planned.buffers;
    return {std::move(buffers), device,
            device.kind == Device::Kind::cuda ? cuda::make_executor(std::move(planned), cuda::Gpu::get(device.index))
                                              : cpu::make_executor(std::move(planned), options.threads)};
  }

  Ready& ready_for(const View& input) {
    check_view(input);
    Device device = options.device;
    if (device.kind == Device::Kind::automatic) {
      device =
          input.memory == Memory::device ? Device::cuda(cuda::Gpu::holding(input.planes[0].data).index) : Device::cpu();
    }
    if (!ready || ready->input != input.type || ready->device != device) {
      language::Lowered lowered = lower(input.type);
      ready.reset();
      ready = Ready{input.type, device, std::move(lowered.outputs), engine(lowered.graph, device)};
    }
    return *ready;
  }

  PipelineOptions options;
  language::Program program;
  std::optional<Ready> ready;
};

Pipeline::Pipeline(std::string_view text, PipelineOptions options)
    : impl_(std::make_unique<Impl>(text, std::move(options))) {}
Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&&) noexcept = default;
Pipeline::~Pipeline() = default;

std::vector<FrameType> Pipeline::output_types(const FrameType& input) const {
  return impl_->ready && impl_->ready->input == input ? impl_->ready->outputs : impl_->lower(input).outputs;
}

std::vector<double> Pipeline::output_aspects(const FrameType& input, double aspect) const {
  return impl_->program.lower(input, impl_->options.planar_input, aspect).aspects;
}

void Pipeline::run(const View& input, std::span<const View> outputs, Stream stream) {
  Impl::Ready& ready = impl_->ready_for(input);
  check_outputs(input, outputs, ready.outputs);
  bool on_device = input.memory == Memory::device;
  for (const View& output : outputs) on_device |= output.memory == Memory::device;
  if (on_device && ready.device.kind == Device::Kind::cpu) {
    throw UsageError("the pipeline runs on the CPU, but a view is device memory");
  }
  ready.engine.run(input, outputs, stream);
}

Frame Pipeline::operator()(const View& input, Stream stream) {
  const Impl::Ready& ready = impl_->ready_for(input);
  const Memory memory = input.memory == Memory::device ? Memory::device : Memory::host;
  std::vector<Frame> frames;
  frames.reserve(ready.outputs.size());
  for (const FrameType& type : ready.outputs) frames.emplace_back(type, memory, ready.device.index);
  run(input, std::vector<View>(frames.begin(), frames.end()), stream);
  return frames.front();
}

void Pipeline::reset() {
  if (impl_->ready) impl_->ready->engine.reset();
}

std::string Pipeline::explain(const FrameType& input) const {
  const language::Lowered lowered = impl_->lower(input);
  return explanation(lowered, impl_->plan(lowered.graph, impl_->options.device), impl_->options.device);
}

int Pipeline::kernel_count(const FrameType& input) const {
  return static_cast<int>(impl_->plan(impl_->lower(input).graph, impl_->options.device).passes.size());
}

}  // namespace framelane
