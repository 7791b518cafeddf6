// The generated kernels, on a machine that need not have a GPU.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "analysis/executor.hpp"
#include "backend/cuda/compiler.hpp"
#include "backend/cuda/executor.hpp"
#include "cuda/host_executor.hpp"
#include "graph/rewrite.hpp"
#include "language/program.hpp"
#include "pipeline/caller.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/job.hpp"

namespace framelane::test {
namespace {

using enum Format;

constexpr const char* motion = "gray | diff | threshold 25 | open 5 | close 5";
constexpr GuardedFrame::Placement awkward{.misalignment = 3, .padding = 5, .bottom_up = true};

/// Between them these use every template of `kernels/warp.hpp`, aligned and not.
const std::vector<Job>& chosen_jobs() {
  static const std::vector<Job> jobs{
      {"debayer | resize 1008x72 | convert nv12", {bayer_rggb8, {504, 36}}},
      {"debayer | resize 502x74 | convert yuv420p", {bayer_gbrg12, {251, 37}}, {{}}, awkward, awkward},
      {motion, {rgb24, {496, 70}}},
      {motion, {bgr0, {245, 41}}, {{}}, awkward, awkward},
      {"erode 21", {gray, {456, 75}}},
      {"dilate 15 shape=ellipse", {gray16le, {250, 40}}},
      {"sobel", {gray, {1, 2}}},
      {"convert rgba64le", {nv12, {261, 9}}, {{}}, awkward, awkward},
      {"debayer bilinear | resize 400x50", {bayer_grbg8, {300, 38}}},
      {"resize 200x30 | sobel | gamma srgb", {rgb24, {301, 45}}},
      {"resize 30x4", {yuyv422, {404, 45}}},
      {"resize 70x21 | threshold otsu", {gray12, {300, 9}}},
      {"threshold otsu", {gray, {300, 50}}},
      {"crop 260x40 x=3 y=1 | resize 7x1 | convert rgb0", {rgb24, {270, 44}}},
      {"crop 260x40 x=8 y=1 | resize 130x9", {gray16le, {272, 44}}, {{}}, awkward, {.padding = 4}},
      {"convert nv12", {p010le, {264, 18}, {.transfer = Transfer::hlg}}},
      {"debayer | convert gray10mipi", {bayer_rggb12p, {264, 10}}},
      {"convert gray12packed", {gray10p, {261, 5}}, {{}}, awkward, awkward},
      {"defects | balance auto | debayer directional", {bayer_grbg10, {250, 21}}},
      {"blur 15x3 | canny low=10 high=60", {gray, {250, 40}}},
      {"rotate 90 | flip h | pad 290x70 x=3", {rgb24, {40, 264}}},
      {"rotate 270 | median 7 | flip v | tensor", {gray16le, {9, 37}}, {{}}, awkward, awkward},
      {"box 6x7", {rgb48le, {41, 9}}, {{}}, awkward, awkward},
      {"box 18x5", {rgb24, {41, 9}}, {{}}, awkward, awkward},
      {"resize 300x20 method=lanczos | median 5 | sobel norm=l2", {gray, {131, 9}}},
  };
  return jobs;
}

void expect_plain_result_on_host(const Job& job, std::function<void(const std::string&)> inspect) {
  language::Lowered lowered = language::Program(job.text, job.outputs).lower(job.input);
  graph::rewrite(lowered.graph);
  const graph::Plan plan = cuda::plan(lowered.graph, true);
  Engine engine(job.input, plan.buffers, Device::cpu(), make_host_executor(plan, std::move(inspect)),
                std::vector<std::string>(plan.passes.size()));
  History history;
  EXPECT_TRUE(gives_the_plain_result(
      job, [&](const View& input, std::span<const View> outputs) { engine.run(input, outputs, history, nullptr); }));
}

class GeneratedKernels : public testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override {
    if (!can_run_kernels_on_host()) GTEST_SKIP() << "the source tree or its compiler is not on this machine";
  }
};

class ChosenKernels : public GeneratedKernels {};

TEST_P(ChosenKernels, RunOnTheHostAndCompileForOldAndNewGpus) {
  expect_plain_result_on_host(chosen_jobs()[GetParam()], [](const std::string& source) {
    for (const cuda::Target target : {cuda::Target{50, 12}, {61, 12}, {86, 13}, {90, 13}}) {
      EXPECT_THAT(cuda::compile(source, target), testing::StartsWith("\177ELF")) << "sm_" << target.architecture;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(, ChosenKernels, testing::Range<std::size_t>(0, chosen_jobs().size()));

class Borders : public GeneratedKernels {};

// Where the last pixel falls among a thread's, a block's and a strip's decides which code makes the border.
TEST_P(Borders, AreRightAtEverySize) {
  const std::array jobs{Job{"debayer", {bayer_rggb8}}, Job{"erode 3 | sobel | dilate 7", {gray}},
                        Job{"convert rgb24 | sobel | convert nv12", {yuv420p}}};
  Job job = jobs.at(GetParam());
  for (int i = 1; i <= 36; ++i) {
    job.input.size = {i <= 18 ? i : 212 + i, i <= 18 ? 19 - i : i % 5 + 1};
    expect_plain_result_on_host(job, [](const std::string&) {});
  }
}

INSTANTIATE_TEST_SUITE_P(, Borders, testing::Range<std::size_t>(0, 3));

class RandomKernels : public GeneratedKernels {};

TEST_P(RandomKernels, RunOnTheHost) {
  expect_plain_result_on_host(random_job(GetParam()), [](const std::string&) {});
}

INSTANTIATE_TEST_SUITE_P(, RandomKernels, testing::Range<std::size_t>(0, 24));

class LendingKernels : public GeneratedKernels {};

TEST_P(LendingKernels, StoreAndLoadTheFrameOnTheHost) {
  const Format format = std::array{rgb24, nv12, rgbpf32}.at(GetParam());
  const Job job{format == rgbpf32 ? "tensor" : fmt::format("convert {}", name(format)), {bgr0, {250, 18}}};
  const Frame other = Pipeline(job.text)(random_frame(job.input, 2));
  Frame seen(other.type());
  const Callbacks callbacks{{"exchange", [&](const View& frame, Stream) {
                               copy(frame, seen);
                               copy(other, frame);
                             }}};
  const auto make = [&](graph::Plan part) {
    const graph::Call* call = graph::call_in(part.passes.front());
    return call != nullptr ? make_caller(*call, callbacks, Device::cpu())
                           : make_host_executor(std::move(part), [](const std::string&) {});
  };
  const graph::Plan plan =
      cuda::plan(language::Program(job.text + " | call exchange", job.outputs).lower(job.input).graph, true);
  Engine engine(job.input, plan.buffers, Device::cpu(), analysis::make_executor(plan, Device::cpu(), 1, make),
                std::vector<std::string>(plan.passes.size()));
  History history;
  const Frame input = random_frame(job.input);
  const Frame result(other.type());
  engine.run(input, {&result.view(), 1}, history, nullptr);
  EXPECT_EQ(bytes_of(seen), bytes_of(Pipeline(job.text)(input)));
  EXPECT_EQ(bytes_of(result), bytes_of(other));
}

INSTANTIATE_TEST_SUITE_P(, LendingKernels, testing::Range<std::size_t>(0, 3));

// Only sm_80 to sm_89 use it, but any later GPU can check it.
TEST(HalfPrecisionComparisons, OrderEveryPairOfSmallIntegers) {
  if (const std::string reason = why_unusable(Device::cuda()); !reason.empty()) GTEST_SKIP() << reason;
  const cuda::Gpu& gpu = cuda::Gpu::get(0);
  if (gpu.architecture < 80) GTEST_SKIP() << "this GPU has no half-precision minimum";
  const std::string source = R"(
    #include "kernels/warp.hpp"
    extern "C" __global__ void compare(Byte* wrong) {
      const Word a = blockIdx.x * blockDim.x + threadIdx.x;
      bool differs = false;
      for (Word b = 0; b < half_infinity; ++b) {
        const Narrow p{a | b << 16}, q{b | a << 16};
        differs |= winner_as_halves<false>(p, q).bits != min(a, b) * 0x10001;
        differs |= winner_as_halves<true>(p, q).bits != max(a, b) * 0x10001;
      }
      wrong[a] = differs;
    })";
  const FrameType type{gray, {0x7c00, 1}};
  const Frame on_device(type, Memory::device);
  const Frame on_host = random_frame(type);
  copy(on_host, on_device);
  const cuda::Current current(gpu);
  std::uint8_t* wrong = on_device.view().planes[0].data;
  std::array<void*, 1> arguments{&wrong};
  const cuda::Kernel kernel(gpu, cuda::compile(source, cuda::Target::of(gpu)), "compare");
  kernel.launch({.blocks = {0x7c, 1}, .threads = {0x100, 1}}, arguments, nullptr);
  copy(on_device, on_host);
  EXPECT_THAT(bytes_of(on_host), testing::Each(0));
}

int kernels_for(const char* text, const FrameType& input) {
  return Pipeline(text, {.device = Device::cuda()}).kernel_count(input);
}

TEST(KernelPlans, TheMainChainsAreOneKernelEach) {
  for (const Size size : {Size{1920, 1080}, {3840, 2160}, {1918, 1078}}) {
    const std::string twice = testing::PrintToString(Size{2 * size.width, 2 * size.height});
    EXPECT_EQ(kernels_for(("debayer | resize " + twice + " | convert nv12").c_str(), {bayer_rggb8, size}), 1);
    EXPECT_EQ(kernels_for(motion, {rgb24, size}), 1);
    EXPECT_EQ(kernels_for("erode 21", {gray, size}), 1);
    EXPECT_EQ(kernels_for("dilate 15 shape=ellipse", {gray, size}), 1);
    EXPECT_EQ(kernels_for("convert rgb0", {rgb24, size}), 1);
  }
}

TEST(KernelPlans, TheColourChainIsOneKernelFromPackedSamplesToTheEnlargedPicture) {
  EXPECT_EQ(
      kernels_for("levels black=256 | debayer | balance r=1.8 b=1.5 | matrix 1.6,-0.4,-0.2,-0.3,1.5,-0.2,0,-0.5,1.5 | "
                  "gamma srgb | resize 3840x2160 | convert nv12",
                  {bayer_rggb12p, {1920, 1080}}),
      1);
}

TEST(KernelPlans, AGatherOrAMeasurementStartsANewKernel) {
  EXPECT_EQ(kernels_for("resize 1280x720 | sobel | threshold 60", {gray, {1920, 1080}}), 1);
  EXPECT_EQ(kernels_for("debayer | resize 2560x1440", {bayer_rggb8, {1920, 1080}}), 2);
  EXPECT_EQ(kernels_for("sobel | threshold otsu | dilate 3", {gray, {1920, 1080}}), 2);
}

TEST(KernelPlans, SizesAndLevelsAreNotBakedIn) {
  if (!can_run_kernels_on_host()) GTEST_SKIP() << "the source tree or its compiler is not on this machine";
  std::vector<std::string> sources;
  for (const Job& job :
       {Job{"levels black=9 | blur 5 sigma=2 | sobel | threshold 20 | erode 5", {gray, {64, 20}}},
        Job{"levels white=99 | blur 5 sigma=0.7 | sobel | threshold 90 | erode 5", {gray, {496, 71}}}}) {
    expect_plain_result_on_host(job, [&](const std::string& source) { sources.push_back(source); });
  }
  ASSERT_EQ(sources.size(), 2);
  EXPECT_EQ(sources[0], sources[1]);
}

}  // namespace
}  // namespace framelane::test
