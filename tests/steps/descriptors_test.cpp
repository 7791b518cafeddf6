#include <fmt/format.h>

#include "files/workspace.hpp"
#include "framelane/error.hpp"
#include "framelane/steps.hpp"
#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

/// A folder with the files that the examples name, for frames of one size.
struct ExampleFiles : Workspace {
  explicit ExampleFiles(Size size) {
    const cv::Mat zone = noise(Format::gray, size) / 255;
    // Content, and not the name, says what a picture is.
    write("zone.png",
          fmt::format("P5\n{} {}\n255\n", size.width, size.height) + std::string(zone.datastart, zone.dataend));
    write("camera.yaml", "K: [600, 0, 400, 0, 600, 300, 0, 0, 1]\nD: [0.2, 0.1, 0, 0, 0]\n");
  }
};

const Callbacks example_callbacks{{"inspect", [](const View&, Stream) {}}};

TEST(StepList, IsTheReferencePage) {
  if (!std::filesystem::exists(FRAMELANE_STEPS_PAGE)) GTEST_SKIP() << "the source tree is not on this machine";
  EXPECT_EQ(Workspace().ok("framelane ops --markdown"), Workspace::read(FRAMELANE_STEPS_PAGE))
      << "renew it with: build/framelane ops --markdown >docs/steps.md";
}

TEST(StepList, DescribesEveryStepAndParameter) {
  ASSERT_GE(steps().size(), 14);
  for (const StepInfo& info : steps()) {
    EXPECT_FALSE(info.summary.empty()) << info.name;
    EXPECT_NE(info.example.find(info.name), std::string::npos) << info.name;
    for (const ParameterInfo& parameter : info.parameters) {
      EXPECT_FALSE(parameter.summary.empty() || parameter.values.empty()) << info.name << ' ' << parameter.name;
      EXPECT_TRUE(!parameter.positional || &parameter == &info.parameters.front()) << info.name;
    }
  }
}

TEST(StepList, GivesValuesAndDefaultsInWords) {
  const std::vector<ParameterInfo> parameters = step("erode").parameters;
  ASSERT_EQ(parameters.size(), 3);
  EXPECT_EQ(parameters[0].fallback, "");
  EXPECT_EQ(parameters[1].values, "rect, cross or ellipse");
  EXPECT_EQ(parameters[1].fallback, "rect");
  EXPECT_THROW((void)step("erod"), UsageError);
}

TEST(StepList, EveryExampleTakesEveryFormat) {
  const ExampleFiles files({801, 601});
  for (const StepInfo& info : steps()) {
    for (const Format format : formats()) {
      if (info.name == "debayer" && layout_of(format).model != Model::bayer) continue;
      EXPECT_NO_THROW((void)Pipeline(info.example, {.callbacks = example_callbacks}).kernel_count({format, {801, 601}}))
          << info.example << ' ' << format;
    }
  }
}

class Examples : public testing::TestWithParam<std::tuple<Device, std::size_t>> {};

TEST_P(Examples, AreTheSameUnfusedOnAwkwardMemory) {
  const auto [device, index] = GetParam();
  if (const std::string reason = why_unusable(device); !reason.empty()) GTEST_SKIP() << reason;
  const FrameType type{Format::bayer_grbg12, {745, 531}};
  const ExampleFiles files(type.size);
  const std::string example = steps()[index].example;
  const std::vector<Output> picture{{.kinds = {ValueKind::picture}}};
  Pipeline fused(example, {.device = device, .outputs = picture, .callbacks = example_callbacks});
  Pipeline unfused(
      example, {.device = device, .outputs = picture, .fuse = false, .rewrite = false, .callbacks = example_callbacks});
  const GuardedFrame output(unfused.output_types(type).front(), {.misalignment = 1, .padding = 3});
  for (const int frame : {1, 2}) {
    const Frame input = random_frame(type, frame);
    unfused.run(GuardedFrame(input, {.misalignment = 3, .padding = 5}).view(), output.view());
    EXPECT_TRUE(same_pixels(output.view(), fused(input))) << example;
    EXPECT_TRUE(output.guards_intact()) << example;
  }
}

INSTANTIATE_TEST_SUITE_P(, Examples,
                         testing::Combine(testing::Values(Device::cpu(), Device::cuda()),
                                          testing::Range<std::size_t>(0, steps().size())),
                         [](const auto& instance) {
                           return (std::get<0>(instance.param) == Device::cpu() ? "cpu_" : "cuda_") +
                                  steps()[std::get<1>(instance.param)].name;
                         });

}  // namespace
}  // namespace framelane::test
