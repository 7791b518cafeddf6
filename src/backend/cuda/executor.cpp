#include "backend/cuda/executor.hpp"

#include "framelane/error.hpp"

namespace framelane::cuda {

graph::Plan plan(graph::Graph /*graph*/, bool /*fuse*/) { throw Error("the CUDA executor is not written yet"); }

std::unique_ptr<Executor> make_executor(graph::Plan /*plan*/, const Gpu& /*gpu*/) {
  throw Error("the CUDA executor is not written yet");
}

}  // namespace framelane::cuda
