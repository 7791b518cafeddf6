#include "analysis/executor.hpp"

#include <fmt/format.h>
#include <tbb/info.h>

#include <algorithm>
#include <map>

#include "analysis/machine.hpp"
#include "analysis/routines.hpp"
#include "backend/cpu/parallel.hpp"
#include "backend/cuda/compiler.hpp"

namespace framelane::analysis {
namespace {

/// Which of a plan's buffers a custom pass's routine is given.
class Wiring {
 public:
  explicit Wiring(const graph::Pass& pass) : stage_(*graph::custom_stage(pass)) {
    for (const graph::PlaneId plane : stage_.inputs) {
      inputs_.push_back(std::ranges::find(pass, std::vector{plane}, &graph::Stage::outputs)->as<graph::Load>()->buffer);
    }
    for (const graph::Stage& stage : pass) {
      if (const auto* store = stage.as<graph::Store>()) outputs_.push_back(store->buffer);
    }
  }

  [[nodiscard]] const Routine& routine() const { return *custom().routine; }

  template <class Find>
  void connect(Ports& ports, Find find) const {
    const auto fill = [&](auto& port, const std::vector<graph::BufferId>& ids, auto part) {
      port.clear();
      for (const graph::BufferId id : ids) port.push_back(std::invoke(part, find(id)));
    };
    fill(ports.inputs, inputs_, std::identity{});
    fill(ports.outputs, outputs_, std::identity{});
    fill(ports.reads, custom().reads, &PlaneView::data);
    fill(ports.writes, custom().writes, &PlaneView::data);
  }

 private:
  [[nodiscard]] const graph::Custom& custom() const { return std::get<graph::Custom>(stage_.work); }

  graph::Stage stage_;
  std::vector<graph::BufferId> inputs_;
  std::vector<graph::BufferId> outputs_;
};

/// In order, with repeats.
std::vector<const KernelKind*> kernels_of(const graph::Pass& pass) {
  struct Listener final : Machine {
    [[nodiscard]] int teams(int) const override { return 1; }
    void launch(const KernelKind& kind, const void*, int) override { kinds.push_back(&kind); }
    std::vector<const KernelKind*> kinds;
  } listener;
  alignas(64) static std::uint8_t never_read = 0;
  const Wiring wiring(pass);
  Ports ports;
  wiring.connect(ports, [](graph::BufferId) { return PlaneView{&never_read}; });
  wiring.routine().run(ports, listener);
  return listener.kinds;
}

std::string entry_of(const KernelKind& kind) {
  std::string name = fmt::format("run_{}", kind.name);
  std::erase_if(name, [](char c) { return c == '<' || c == '>'; });
  return name;
}

class CustomExecutor : public Executor, public Machine {
 public:
  explicit CustomExecutor(const graph::Pass& pass) : wiring_(pass) {}

  void run(std::span<const PlaneView> buffers, bool first_frame, Stream on, const AfterPass& after_pass) final {
    stream_ = on;
    ports_.is_first_frame = first_frame;
    wiring_.connect(ports_, [&](graph::BufferId id) { return buffers[id]; });
    wiring_.routine().run(ports_, *this);
    after_pass();
  }

 protected:
  Stream stream_ = nullptr;

 private:
  Wiring wiring_;
  Ports ports_;
};

class OnCpu final : public CustomExecutor {
 public:
  OnCpu(const graph::Pass& pass, int threads)
      : CustomExecutor(pass), arena_(std::min(threads > 0 ? threads : INT_MAX, tbb::info::default_concurrency())) {}

  [[nodiscard]] int teams(int /*warps*/) const override { return arena_.max_concurrency(); }

 private:
  void launch(const KernelKind& kind, const void* kernel, int items) override {
    const int threads = arena_.max_concurrency();
    if (items == 1 || threads == 1) return kind.on_cpu(kernel, 0, items, items);
    const int pieces = std::min(items, 4 * threads);
    cpu::for_each_piece(arena_, pieces, [&](std::int64_t piece) {
      kind.on_cpu(kernel, static_cast<int>(items * piece / pieces), static_cast<int>(items * (piece + 1) / pieces),
                  items);
    });
  }

  tbb::task_arena arena_;
};

class OnGpu final : public CustomExecutor {
 public:
  OnGpu(const graph::Pass& pass, const cuda::Gpu& gpu) : CustomExecutor(pass), gpu_(gpu) {
    const std::string source = source_of(pass);
    for (const KernelKind* kind : kernels_of(pass)) kernels_[kind] = cuda::kernel_of(source, entry_of(*kind), gpu);
  }

  [[nodiscard]] int teams(int warps) const override { return gpu_.multiprocessors * 32 / warps; }

 private:
  void launch(const KernelKind& kind, const void* kernel, int items) override {
    std::array arguments{const_cast<void*>(kernel)};
    const cuda::LaunchShape shape{{static_cast<unsigned>(items), 1}, {32, static_cast<unsigned>(kind.warps)}, 0, true};
    kernels_.at(&kind)->launch(shape, arguments, stream_);
  }

  const cuda::Gpu& gpu_;
  std::map<const KernelKind*, std::shared_ptr<const cuda::Kernel>> kernels_;
};

class Sequence final : public Executor {
 public:
  void prepare(std::span<const PlaneView> buffers) override {
    for (const auto& part : parts) part->prepare(buffers);
  }

  void run(std::span<const PlaneView> buffers, bool first_frame, Stream stream, const AfterPass& after_pass) override {
    for (const auto& part : parts) part->run(buffers, first_frame, stream, after_pass);
  }

  std::vector<std::unique_ptr<Executor>> parts;
};

}  // namespace

std::unique_ptr<Executor> make_executor(graph::Plan plan, Device device, int threads, const MakeExecutor& make) {
  auto sequence = std::make_unique<Sequence>();
  const auto stands_alone = [](const graph::Pass& pass) {
    return graph::custom_stage(pass) != nullptr || graph::call_in(pass) != nullptr;
  };
  for (auto pass = plan.passes.begin(); pass != plan.passes.end();) {
    if (const auto end = std::find_if(pass, plan.passes.end(), stands_alone); end != pass) {
      sequence->parts.push_back(make({plan.planes, plan.buffers, {std::exchange(pass, end), end}}));
    } else if (graph::call_in(*pass) != nullptr) {
      sequence->parts.push_back(make({plan.planes, plan.buffers, {*pass++}}));
    } else if (device.kind == Device::Kind::cuda) {
      sequence->parts.push_back(std::make_unique<OnGpu>(*pass++, cuda::Gpu::get(device.index)));
    } else {
      sequence->parts.push_back(std::make_unique<OnCpu>(*pass++, threads));
    }
  }
  return sequence;
}

int kernel_count(const graph::Pass& pass) {
  if (graph::call_in(pass) != nullptr) return 0;
  return graph::custom_stage(pass) != nullptr ? static_cast<int>(kernels_of(pass).size()) : 1;
}

std::string source_of(const graph::Pass& pass) {
  std::map<std::string, const KernelKind*> entries;
  for (const KernelKind* kind : kernels_of(pass)) entries[entry_of(*kind)] = kind;
  std::string source =
      fmt::format("#include \"kernels/analysis/gpu_team.hpp\"\n#include \"{}\"\nusing namespace framelane::kernels;\n",
                  Wiring(pass).routine().header());
  for (const auto& [entry, kind] : entries) {
    source += fmt::format(
        "extern \"C\" __global__ void __launch_bounds__({}) {}(CONSTANT_ARGUMENT {} kernel) {{ run_on_block(kernel); "
        "}}\n",
        32 * kind->warps, entry, kind->name);
  }
  return source;
}

}  // namespace framelane::analysis
