#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "framelane/pipeline.hpp"
#include "io/picture.hpp"
#include "io/pool.hpp"
#include "runtime/setup.hpp"

namespace framelane::runtime {

/// One frame's results, and every buffer that the GPU touches on the way to them.
///
/// Each sink waits for it and then lets go, and only then is it recycled. So no buffer is reused while any stream
/// may still need it.
struct Result {
  io::Tags tags{};
  /// One for each target, in host memory. Those of `null` and of NVENC stay on the GPU if they were made there.
  std::vector<Frame> outputs{};
  /// For each target that takes JPEG, whose frames have only a type. Null for the others.
  std::vector<std::unique_ptr<Jpeg>> jpegs{};
  /// Of all the buffers.
  std::size_t bytes = 0;

  struct OnGpu {
    const cuda::Gpu* gpu;
    /// Where a frame from the host is uploaded to. It is made when the first one comes.
    Frame input;
    std::vector<Frame> outputs;
    cuda::Event downloaded;
  };
  std::optional<OnGpu> on_gpu{};

  /// Returns when the outputs are complete.
  void wait() const;
};

/// Runs the pipeline on frame after frame. It belongs to the thread that makes it.
class Compute {
 public:
  explicit Compute(const Setup& setup);
  Compute(const Compute&) = delete;
  Compute& operator=(const Compute&) = delete;
  ~Compute();

  /// On a GPU this only queues the work, and the picture must be pinned, or complete in the GPU's memory.
  [[nodiscard]] std::shared_ptr<const Result> operator()(io::Picture picture);

 private:
  /// With a stream for each, one frame's upload, another's kernels and a third's download overlap.
  struct Streams {
    explicit Streams(const cuda::Gpu& device);

    const cuda::Gpu& gpu;
    cuda::Current current;
    std::shared_ptr<CUstream_st> upload;
    std::shared_ptr<CUstream_st> compute;
    std::shared_ptr<CUstream_st> download;
    cuda::Event uploaded;
    cuda::Event computed;
  };

  [[nodiscard]] Result allocate(const FrameType& input) const;
  void renew_surfaces(Result& result) const;
  void queue(const View& input, Result& result, Streams& streams);
  void run(const View& input, const std::vector<Frame>& outputs, const Result& result, Stream stream);

  const std::vector<Target>& targets_;
  std::optional<Streams> streams_;
  Pipeline pipeline_;
  FrameType input_type_;
  io::Pool<Result> results_;
  std::vector<Receiver> receivers_;
};

}  // namespace framelane::runtime
