#include "files/workspace.hpp"
#include "framelane/error.hpp"
#include "framelane/steps.hpp"
#include "steps/fixture.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

using Descriptors = StepTest;

/// A folder with the files that the examples name, for frames of one size.
struct ExampleFiles : Workspace {
  explicit ExampleFiles(Size size) {
    write_picture("zone.png", noise(Format::gray, size) / 255);
    write("camera.yaml", "K: [600, 0, 400, 0, 600, 300, 0, 0, 1]\nD: [0.2, 0.1, 0, 0, 0]\n");
  }
};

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
      EXPECT_NO_THROW((void)Pipeline(info.example).kernel_count({format, {801, 601}})) << info.example << ' ' << format;
    }
  }
}

TEST_P(Descriptors, EveryExampleIsTheSameUnfusedOnAwkwardMemory) {
  const FrameType type{Format::bayer_grbg12, {745, 531}};
  const ExampleFiles files(type.size);
  for (const StepInfo& info : steps()) {
    const std::vector<Output> picture{{.kinds = {ValueKind::picture}}};
    Pipeline fused(info.example, {.device = device(), .outputs = picture});
    Pipeline unfused(info.example, {.device = device(), .outputs = picture, .fuse = false, .rewrite = false});
    const GuardedFrame output(unfused.output_types(type).front(), {.misalignment = 1, .padding = 3});
    for (const int frame : {1, 2}) {
      const Frame input = random_frame(type, frame);
      unfused.run(GuardedFrame(input, {.misalignment = 3, .padding = 5}).view(), output.view());
      EXPECT_TRUE(same_pixels(output.view(), fused(input))) << info.example;
      EXPECT_TRUE(output.guards_intact()) << info.example;
    }
  }
}

FRAMELANE_ON_EACH_DEVICE(Descriptors);

}  // namespace
}  // namespace framelane::test
