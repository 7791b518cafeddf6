// The JPEG kernel, on a machine that need not have a GPU.

#include <gmock/gmock.h>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/executor.hpp"
#include "codec/jpeg.hpp"
#include "cuda/host_executor.hpp"
#include "jpeg/sweep.hpp"
#include "language/program.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/jpeg.hpp"

namespace framelane::test {
namespace {

using enum Format;

void expect_the_cpus_jpeg_on_host(const Job& job, std::function<void(const std::string&)> inspect) {
  language::Lowered lowered = language::Program(job.text, job.outputs).lower(job.input);
  const FrameType type = lowered.outputs.front();
  encode_instead_of_storing(lowered.graph, 0, type, lowered.jpeg_qualities.front().value());
  const std::size_t capacity = lowered.graph.stages.back().as<graph::Encode>()->capacity;
  const graph::Plan plan = cuda::plan(lowered.graph, true);
  Engine engine(job.input, plan.buffers, Device::cpu(), make_host_executor(plan, std::move(inspect)),
                std::vector<std::string>(plan.passes.size()));
  History history;
  expect_the_cpus_jpeg(job, [&](const View& input) {
    // The spill follows the host's part, so that the two are one file.
    Bytes file(codec::most_jpeg_bytes(type));
    std::uint64_t size = 0;
    const View buffers{type, {{{file.data() + capacity}, {reinterpret_cast<std::uint8_t*>(&size)}, {file.data()}}}};
    engine.run(input, {&buffers, 1}, history, nullptr);
    EXPECT_LE(size, file.size());
    file.resize(size);
    return file;
  });
}

class JpegKernel : public testing::TestWithParam<std::uint32_t> {
 protected:
  void SetUp() override {
    if (!can_run_kernels_on_host()) GTEST_SKIP() << "the source tree or its compiler is not on this machine";
  }
};

TEST_P(JpegKernel, RunsOnTheHost) {
  const std::array chosen{Job{"jpeg quality=100 sampling=444", {rgb24, {300, 50}}},
                          Job{"jpeg quality=100", {nv12, {1042, 130}, {Matrix::bt709}}},
                          Job{"gamma 1.5 | jpeg quality=100", {nv12, {191, 5}}}, Job{"jpeg quality=75", {gray, {1, 1}}},
                          Job{"jpeg quality=100 sampling=422", {bgr0, {7, 9}}}};
  const bool is_chosen = GetParam() < chosen.size();
  expect_the_cpus_jpeg_on_host(
      is_chosen ? chosen[GetParam()] : random_jpeg_job(GetParam()), [&](const std::string& source) {
        if (!is_chosen) return;
        for (const cuda::Target target : {cuda::Target{50, 12}, {61, 12}, {90, 13}}) {
          EXPECT_THAT(cuda::compile(source, target), testing::StartsWith("\177ELF")) << "sm_" << target.architecture;
        }
      });
}

INSTANTIATE_TEST_SUITE_P(, JpegKernel, testing::Range(0U, 16U));

TEST(JpegPlans, ConversionsAndPointStepsRunInsideItsLoads) {
  const auto kernels_for = [](const char* text, const FrameType& input) {
    return Pipeline(text, {.device = Device::cuda()}).kernel_count(input);
  };
  for (const Size size : {Size{1920, 1080}, {1002, 778}, {6, 10}}) {
    for (const Format format : {gray, rgb24, gbrp, nv12, yuv420p, yuyv422, p010le}) {
      for (const char* text : {"jpeg", "jpeg sampling=422", "jpeg sampling=444", "gamma 2 | jpeg", "gray | jpeg"}) {
        EXPECT_EQ(kernels_for(text, {format, size}), 1) << size << " " << format << ": " << text;
      }
    }
  }
  EXPECT_EQ(kernels_for("jpeg", {rgb24, {1001, 777}}), 1);
  EXPECT_EQ(kernels_for("resize 1280x720 | jpeg", {nv12, {1920, 1080}}), 2);
}

}  // namespace
}  // namespace framelane::test
