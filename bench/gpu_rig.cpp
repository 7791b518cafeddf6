#include <fmt/format.h>
#include <nppcore.h>

#include <type_traits>

#include "framelane/error.hpp"
#include "npp_ways.hpp"
#include "rig.hpp"
#include "timing.hpp"

namespace framelane::bench {
namespace {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

Owned<cudaStream_t> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

NppStreamContext context_of(cudaStream_t stream, const cudaDeviceProp& gpu) {
  NppStreamContext context{};
  context.hStream = stream;
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  context.nStreamFlags = cudaStreamNonBlocking;
  return context;
}

/// What `work` queues on the stream, as a graph that is ready to launch.
Owned<cudaGraphExec_t> capture(cudaStream_t stream, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  try {
    work();
  } catch (...) {
    // The next contender needs the stream, and the error that matters is the one being thrown.
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph));
  const Owned<cudaGraph_t> owner(graph, cudaGraphDestroy);
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  return {ready, cudaGraphExecDestroy};
}

class GpuRig final : public Rig {
 public:
  GpuRig() : stream_(make_stream()) { check(cudaGetDeviceProperties(&gpu_, 0)); }

  [[nodiscard]] std::string description() const override {
    return fmt::format("{}, beside NPP {}.{}", gpu_.name, nppGetLibVersion()->major, nppGetLibVersion()->minor);
  }

  [[nodiscard]] PipelineOptions options() const override { return {.device = Device::cuda()}; }
  [[nodiscard]] Stream stream() const override { return stream_.get(); }

  [[nodiscard]] std::vector<Way> peer_ways(const Case& job, const View& sample) const override {
    return npp_ways(job, sample, context_of(stream(), gpu_));
  }

  [[nodiscard]] std::shared_ptr<std::uint8_t> allocate(std::size_t bytes) const override {
    return allocate_on_gpu(bytes);
  }

  [[nodiscard]] int set_count(std::size_t /*bytes*/) const override { return 32; }

  /// Replaying a graph leaves out the cost of launching, and several laps make that of the replay itself small.
  [[nodiscard]] Timer timer(const Call& call, int sets) const override {
    const int frames = 4 * sets;
    const auto graph = capture(stream(), [&] {
      for (int frame = 0; frame < frames; ++frame) call(frame % sets);
    });
    return [this, graph, frames] {
      const auto replay = [&](int /*round*/) {
        check(cudaGraphLaunch(graph.get(), stream()));
        wait();
      };
      return median_us(1, replay) / frames;
    };
  }

  void wait() const override { check(cudaStreamSynchronize(stream())); }

 private:
  Owned<cudaStream_t> stream_;
  cudaDeviceProp gpu_{};
};

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  // NPP would take an error that is left standing for its own.
  cudaGetLastError();
  throw Error(fmt::format("CUDA: {}", cudaGetErrorString(status)));
}

std::shared_ptr<std::uint8_t> allocate_on_gpu(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {static_cast<std::uint8_t*>(memory), cudaFree};
}

std::unique_ptr<Rig> make_gpu_rig() { return std::make_unique<GpuRig>(); }

}  // namespace framelane::bench
