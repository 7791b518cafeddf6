#include "pipeline/device_copy.hpp"
#include "pipeline/job.hpp"
#include "support/devices.hpp"

namespace framelane::test {
namespace {

constexpr int batches = 100;
constexpr int jobs_in_a_batch = 5;

void run_on_device(Pipeline& pipeline, const View& input, std::span<const View> outputs) {
  const DeviceCopy device_input(input);
  const std::vector<DeviceCopy> device_outputs(outputs.begin(), outputs.end());
  std::vector<View> views(outputs.size());
  std::ranges::transform(device_outputs, views.begin(), &DeviceCopy::view);
  pipeline.run(device_input.view(), std::vector<Receiver>(views.begin(), views.end()));
  for (const DeviceCopy& output : device_outputs) output.copy_back();
}

class RandomPipelines : public testing::TestWithParam<std::tuple<Device, int>> {};

TEST_P(RandomPipelines, GiveTheSameBytesFusedOrNotAndRewrittenOrNot) {
  const Device device = std::get<0>(GetParam());
  if (const std::string reason = why_unusable(device); !reason.empty()) GTEST_SKIP() << reason;
  for (int i = 0; i < jobs_in_a_batch; ++i) {
    const Job job = random_job(std::get<1>(GetParam()) * jobs_in_a_batch + i);
    for (const bool fuse : {true, false}) {
      for (const bool rewrite : {true, false}) {
        Pipeline pipeline(job.text, {.device = device, .outputs = job.outputs, .fuse = fuse, .rewrite = rewrite});
        const auto run = [&](const View& input, std::span<const View> outputs) {
          if (device != Device::cpu()) return run_on_device(pipeline, input, outputs);
          pipeline.run(input, std::vector<Receiver>(outputs.begin(), outputs.end()));
        };
        EXPECT_TRUE(gives_the_plain_result(job, run)) << "fuse " << fuse << ", rewrite " << rewrite;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomPipelines,
                         testing::Combine(testing::Values(Device::cpu(), Device::cuda()), testing::Range(0, batches)),
                         [](const auto& instance) {
                           return (std::get<0>(instance.param) == Device::cpu() ? "cpu_" : "cuda_") +
                                  std::to_string(std::get<1>(instance.param));
                         });

}  // namespace
}  // namespace framelane::test
