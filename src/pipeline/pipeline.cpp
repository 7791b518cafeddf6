#include "framelane/pipeline.hpp"

#include <fmt/format.h>

#include <optional>

#include "analysis/executor.hpp"
#include "backend/cpu/executor.hpp"
#include "backend/cuda/executor.hpp"
#include "framelane/error.hpp"
#include "graph/rewrite.hpp"
#include "image/layout.hpp"
#include "language/editing.hpp"
#include "language/program.hpp"
#include "pipeline/caller.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/explain.hpp"
#include "pipeline/jpeg.hpp"
#include "pipeline/measurements.hpp"
#include "pipeline/memory.hpp"

namespace framelane {
namespace {

using Qualities = std::vector<std::optional<int>>;

void check_reachable(const View& view, Device device) {
  if (view.memory == Memory::device && device.kind == Device::Kind::cpu) {
    throw UsageError("the pipeline runs on the CPU, but a view is device memory");
  }
}

void check_view_of_output(std::size_t index, const View& view, const FrameType& type, const View& input,
                          Device device) {
  if (view.type.format != type.format || view.type.size != type.size) {
    throw UsageError(fmt::format("output {} is {}, but its view is {}", index, name(type), name(view.type)));
  }
  check_view(view);
  if (overlap(view, input)) throw UsageError(fmt::format("output {} overlaps the input", index));
  check_reachable(view, device);
}

void check_outputs(const View& input, std::span<const Receiver> outputs, std::span<const FrameType> types,
                   std::span<const ValueKind> kinds, Device device) {
  if (outputs.size() != types.size()) {
    throw UsageError(fmt::format("the pipeline has {} outputs, but {} views were given", types.size(), outputs.size()));
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Receiver& output = outputs[i];
    if (is_list(kinds[i]) != (output.measurements != nullptr) ||
        (kinds[i] == ValueKind::jpeg) != (output.jpeg != nullptr)) {
      throw UsageError(fmt::format("output {} is {}", i,
                                   is_list(kinds[i])             ? "a list, so it needs Measurements"
                                   : kinds[i] == ValueKind::jpeg ? "a JPEG file, so it needs a Jpeg"
                                                                 : "a picture, so it needs a view"));
    }
    const bool is_view = kinds[i] == ValueKind::picture;
    if (is_view) check_view_of_output(i, output.view, types[i], input, device);
    for (std::size_t j = 0; j < i; ++j) {
      const bool is_alike = output.jpeg == outputs[j].jpeg && output.measurements == outputs[j].measurements;
      if (is_alike && (!is_view || overlap(output.view, outputs[j].view))) {
        throw UsageError(fmt::format("outputs {} and {} overlap", j, i));
      }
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
    std::vector<ValueKind> kinds;
    Qualities jpeg_qualities;
    std::vector<std::shared_ptr<const ops::List>> lists;
    Engine engine;
  };

  Impl(std::string_view text, PipelineOptions chosen) : options(std::move(chosen)), program(text, options.outputs) {
    if (options.threads < 0) throw UsageError(fmt::format("cannot run on {} threads", options.threads));
    if (options.outputs.empty()) throw UsageError("a pipeline needs at least one output");
    check_calls(program.script(), options.callbacks);
  }

  [[nodiscard]] language::Lowered lower(const FrameType& input) const {
    check_size(input.size.width, input.size.height);
    language::Lowered lowered = program.lower(input, options.planar_input);
    if (options.rewrite) graph::rewrite(lowered.graph);
    return lowered;
  }

  [[nodiscard]] graph::Plan plan(const language::Lowered& lowered, Device device) const {
    if (device.kind != Device::Kind::cuda) return cpu::plan(lowered.graph, options.fuse);
    graph::Graph graph = lowered.graph;
    for (std::size_t i = 0; i < lowered.outputs.size(); ++i) {
      if (const std::optional<int> quality = lowered.jpeg_qualities[i]) {
        encode_instead_of_storing(graph, static_cast<int>(i), lowered.outputs[i], *quality);
      }
    }
    return cuda::plan(std::move(graph), options.fuse);
  }

  [[nodiscard]] Engine engine(const FrameType& input, const language::Lowered& lowered, Device device) const {
    graph::Plan planned = plan(lowered, device);
    std::vector<std::string> passes = steps_by_pass(planned, lowered.graph.steps);
    std::vector<graph::Buffer> buffers = planned.buffers;
    const auto make = [&](graph::Plan part) {
      if (const graph::Call* call = graph::call_in(part.passes.front()))
        return make_caller(*call, options.callbacks, device);
      return device.kind == Device::Kind::cuda ? cuda::make_executor(std::move(part), cuda::Gpu::get(device.index))
                                               : cpu::make_executor(part, options.threads);
    };
    return {input, std::move(buffers), device,
            analysis::make_executor(std::move(planned), device, options.threads, make), std::move(passes)};
  }

  Ready& ready_for(const View& input) {
    check_view(input);
    return ready_for(input.type, device_for(input, options.device));
  }

  Ready& ready_for(const FrameType& input, Device device) {
    if (!ready || ready->input != input || ready->device != device) {
      const language::Lowered lowered = lower(input);
      ready.reset();
      ready = Ready{input,
                    device,
                    lowered.outputs,
                    program.output_kinds(),
                    lowered.jpeg_qualities,
                    lowered.lists,
                    engine(input, lowered, device)};
    }
    return *ready;
  }

  PipelineOptions options;
  language::Program program;
  std::optional<Ready> ready;
  History history;
  PassWatcher watcher;
  /// Room for what each output is bound to.
  std::vector<View> bound;
};

Pipeline::Pipeline(std::string_view text, PipelineOptions options)
    : impl_(std::make_unique<Impl>(text, std::move(options))) {}
Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&&) noexcept = default;
Pipeline::~Pipeline() = default;

std::vector<FrameType> Pipeline::output_types(const FrameType& input) const {
  return impl_->ready && impl_->ready->input == input ? impl_->ready->outputs : impl_->lower(input).outputs;
}

std::vector<ValueKind> Pipeline::output_kinds() const { return impl_->program.output_kinds(); }

bool Pipeline::has_video_encoder() const {
  const language::Script& script = impl_->program.script();
  for (language::ValueId value = 1; value <= script.steps.size(); ++value) {
    if (script.kind_of(value) == ValueKind::h264 || script.kind_of(value) == ValueKind::hevc) return true;
  }
  return false;
}

std::vector<double> Pipeline::output_aspects(const FrameType& input, double aspect) const {
  return impl_->program.lower(input, impl_->options.planar_input, aspect).aspects;
}

void Pipeline::run(const View& input, std::span<const Receiver> outputs, Stream stream) {
  Impl::Ready& ready = impl_->ready_for(input);
  check_reachable(input, ready.device);
  check_outputs(input, outputs, ready.outputs, ready.kinds, ready.device);
  impl_->bound.resize(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Receiver& output = outputs[i];
    const FrameType& type = ready.outputs[i];
    View& bound = impl_->bound[i] = output.view;
    if (const std::optional<int> quality = ready.jpeg_qualities[i])
      bound = output.jpeg->impl_->open(type, *quality, ready.device);
    if (ready.lists[i]) bound = output.measurements->impl_->open(type, *ready.lists[i], ready.device);
  }
  ready.engine.run(input, impl_->bound, impl_->history, stream, impl_->watcher);
  for (const Receiver& output : outputs) {
    if (output.jpeg != nullptr) output.jpeg->impl_->close(stream);
    if (output.measurements != nullptr) output.measurements->impl_->close(stream);
  }
}

void Pipeline::warm_up(const View& input, std::span<const Receiver> outputs, Stream stream) {
  run(input, outputs, stream);
  reset();
  if (const Device device = impl_->ready_for(input).device; device.kind == Device::Kind::cuda) {
    const cuda::Current current(cuda::Gpu::get(device.index));
    cuda::synchronise(stream);
  }
}

Frame Pipeline::operator()(const View& input, Stream stream) {
  const Impl::Ready& ready = impl_->ready_for(input);
  const Memory memory = input.memory == Memory::device ? Memory::device : Memory::host;
  std::vector<Frame> frames;
  frames.reserve(ready.outputs.size());
  for (const FrameType& type : ready.outputs) frames.emplace_back(type, memory, ready.device.index);
  run(input, std::vector<Receiver>(frames.begin(), frames.end()), stream);
  return frames.front();
}

void Pipeline::prepare(const FrameType& input) {
  const Device device = impl_->options.device;
  impl_->ready_for(input, device.kind == Device::Kind::automatic ? Device::cpu() : device).engine.prepare();
}

void Pipeline::set(std::string_view setting, std::string_view value) {
  Impl changed(language::with_setting(impl_->program.script(), setting, value), impl_->options);
  if (impl_->ready) changed.ready_for(impl_->ready->input, impl_->ready->device).engine.prepare();
  changed.history = std::move(impl_->history);
  changed.watcher = std::move(impl_->watcher);
  *impl_ = std::move(changed);
}

const std::string& Pipeline::text() const { return impl_->program.script().text; }

History& Pipeline::history() { return impl_->history; }

std::string Pipeline::explain(const FrameType& input) const {
  const language::Lowered lowered = impl_->lower(input);
  return explanation(lowered, impl_->plan(lowered, impl_->options.device), impl_->options.device);
}

int Pipeline::kernel_count(const FrameType& input) const {
  const graph::Plan plan = impl_->plan(impl_->lower(input), impl_->options.device);
  int count = 0;
  for (const graph::Pass& pass : plan.passes) count += analysis::kernel_count(pass);
  return count;
}

void Pipeline::watch_passes(PassWatcher watcher) { impl_->watcher = std::move(watcher); }

}  // namespace framelane
