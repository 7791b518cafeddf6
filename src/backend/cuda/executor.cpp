#include "backend/cuda/executor.hpp"

#include <array>
#include <map>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/kernel_writer.hpp"

namespace framelane::cuda {
namespace {

class CudaExecutor final : public Executor {
 public:
  CudaExecutor(graph::Plan plan, const Gpu& gpu)
      : plan_(std::move(plan)),
        gpu_(gpu),
        constants_([&gpu](std::span<const std::byte> bytes) { return upload(gpu, bytes); }),
        passes_(plan_.passes.size()) {}

  void prepare(std::span<const PlaneView> buffers) override {
    for (std::size_t i = 0; i < passes_.size(); ++i) variant_for(plan_.passes[i], passes_[i], buffers);
  }

  void run(std::span<const PlaneView> buffers, bool first_frame, Stream stream, const AfterPass& after_pass) override {
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      Variant& variant = variant_for(plan_.passes[i], passes_[i], buffers);
      std::array<void*, 1> parameters{variant.arguments.bind(buffers, first_frame).data()};
      variant.kernel->launch(variant.shape, parameters, stream);
      after_pass();
    }
  }

 private:
  struct Variant {
    std::shared_ptr<const Kernel> kernel;
    Arguments arguments;
    LaunchShape shape;
  };

  /// A pass has a kernel for each alignment that the caller's buffers have come with.
  struct Variants {
    Alignments latest;
    std::map<Alignments, Variant> compiled;
  };

  Variant& variant_for(const graph::Pass& pass, Variants& variants, std::span<const PlaneView> buffers) {
    measure_alignments(plan_, pass, buffers, variants.latest);
    if (const auto known = variants.compiled.find(variants.latest); known != variants.compiled.end()) {
      return known->second;
    }
    WrittenKernel written = write_kernel(plan_, pass, variants.latest, constants_, gpu_.multiprocessors);
    Variant variant{kernel_of(written.source, kernel_entry, gpu_), std::move(written.arguments), written.shape};
    return variants.compiled.emplace(variants.latest, std::move(variant)).first->second;
  }

  graph::Plan plan_;
  const Gpu& gpu_;
  Constants constants_;
  std::vector<Variants> passes_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(graph::Plan plan, const Gpu& gpu) {
  return std::make_unique<CudaExecutor>(std::move(plan), gpu);
}

}  // namespace framelane::cuda
