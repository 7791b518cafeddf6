// Pipelines on the caller's device memory and streams.

#include <gmock/gmock.h>

#include <future>

#include "backend/cuda/driver.hpp"
#include "framelane/error.hpp"
#include "framelane/pipeline.hpp"
#include "support/frames.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class OnAGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string reason = why_unusable(Device::cuda()); !reason.empty()) GTEST_SKIP() << reason;
  }

  static const cuda::Gpu& gpu() { return cuda::Gpu::get(0); }

  static Frame moved(const Frame& frame, Memory memory) {
    Frame result(frame.type(), memory);
    copy(frame, result);
    return result;
  }

  /// Queues frames without ever waiting, each from an upload that is still under way, through one input buffer.
  static void expect_stream_order(const char* text, const FrameType& type, std::uint32_t seed) {
    const cuda::Current current(gpu());
    const auto stream = cuda::make_stream(gpu());
    Pipeline on_gpu(text);
    const Frame input(type, Memory::device);
    std::vector<Frame> sources;
    std::vector<Frame> results;
    for (std::uint32_t i = 0; i < 6; ++i) {
      sources.push_back(moved(random_frame(type, seed + i), Memory::pinned));
      results.emplace_back(on_gpu.output_types(type).front(), Memory::device);
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
      cuda::copy_async(sources[i], input, stream.get());
      on_gpu.run(input, results[i], stream.get());
    }
    cuda::synchronise(stream.get());

    Pipeline on_cpu(text, {.threads = 1});
    for (std::size_t i = 0; i < sources.size(); ++i) {
      EXPECT_TRUE(same_pixels(moved(results[i], Memory::host), on_cpu(sources[i]))) << "frame " << i;
    }
  }
};

constexpr const char* several_kernels = "gray | diff | resize 1500x700 | threshold otsu | open 3 | diff";

TEST_F(OnAGpu, AFrameStillBeingWrittenOnTheStreamIsWaitedFor) {
  expect_stream_order(several_kernels, {Format::rgb24, {3840, 2160}}, 1);
}

TEST_F(OnAGpu, EightThreadsWithTheirOwnStreamsAgreeWithTheCpu) {
  std::vector<std::future<void>> threads;
  for (std::uint32_t i = 0; i < 8; ++i) {
    threads.push_back(std::async(std::launch::async, [i] {
      expect_stream_order(several_kernels, {Format::rgb24, {640, 360}}, 10 * i);
    }));
  }
  for (auto& thread : threads) thread.get();
}

// Each kernel starts before the last one has ended, and reads the state that that one writes.
TEST_F(OnAGpu, KernelsQueuedBackToBackSeeEachOthersResults) {
  const FrameType type{Format::gray, {3840, 2160}};
  const char* text = "sobel | diff | erode 3";
  const cuda::Current current(gpu());
  const auto stream = cuda::make_stream(gpu());
  Frame expected = random_frame(type);
  std::array frames{moved(expected, Memory::device), moved(random_frame(type, 2), Memory::device)};
  std::array<Frame, 2> host{expected, random_frame(type, 2)};
  Pipeline on_gpu(text);
  Pipeline on_cpu(text);
  const Frame result(type, Memory::device);
  for (int i = 0; i < 41; ++i) on_gpu.run(frames[i % 2], result, stream.get());
  for (int i = 39; i < 41; ++i) expected = on_cpu(host[i % 2]);
  cuda::synchronise(stream.get());
  EXPECT_TRUE(same_pixels(moved(result, Memory::host), expected));
}

TEST_F(OnAGpu, HostMemoryThatClaimsToBeOnTheDeviceIsRefused) {
  const Frame frame = random_frame({Format::gray, {8, 8}});
  View view = frame;
  view.memory = Memory::device;
  EXPECT_THROW((void)Pipeline("sobel", {.device = Device::cuda()})(view), UsageError);
}

TEST_F(OnAGpu, RunningOutOfMemoryIsAnErrorThatSaysSo) {
  // Each step keeps two frames of 2 GB.
  std::string text = "convert rgba64le | resize 15800x15800";
  for (int i = 0; i < 200; ++i) text += " | diff";
  Pipeline pipeline(text + " | crop 8x8", {.device = Device::cuda()});
  const Frame frame = random_frame({Format::rgb24, {8, 8}});
  EXPECT_THAT([&] { (void)pipeline(frame); }, ThrowsMessage<Error>(HasSubstr("out of memory")));
  EXPECT_TRUE(same_pixels(Pipeline("", {.device = Device::cuda()})(frame), frame));
}

}  // namespace
}  // namespace framelane::test
