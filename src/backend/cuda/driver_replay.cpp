#include "backend/cuda/driver.hpp"
#include "backend/cuda/driver_api.hpp"

namespace framelane::cuda {

Replay::Replay(const Gpu& gpu, Stream stream, const std::function<void()>& queue) {
  check(api().begin_capture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "start to capture a graph");
  std::exception_ptr failure;
  try {
    queue();
  } catch (...) {  // The stream is of no use until the capture has ended.
    failure = std::current_exception();
  }
  CUgraph captured = nullptr;
  const CUresult status = api().end_capture(stream, &captured);
  const auto graph = status == CUDA_SUCCESS ? owned(gpu, captured, api().destroy_graph) : nullptr;
  if (failure) std::rethrow_exception(failure);
  check(status, "capture a graph");
  CUgraphExec ready = nullptr;
  check(api().instantiate_graph(&ready, captured, 0), "prepare a graph");
  graph_ = owned(gpu, ready, api().destroy_graph_instance);
}

void Replay::launch(Stream stream) const { check(api().launch_graph(graph_.get(), stream), "launch a graph"); }

}  // namespace framelane::cuda
