#include "framelane/error.hpp"
#include "framelane/steps.hpp"
#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Descriptors = StepTest;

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
  for (const StepInfo& info : steps()) {
    for (const Format format : formats()) {
      if (info.name == "debayer" && layout_of(format).model != Model::bayer) continue;
      EXPECT_NO_THROW((void)Pipeline(info.example).kernel_count({format, {801, 601}})) << info.example << ' ' << format;
    }
  }
}

TEST_P(Descriptors, EveryExampleIsTheSameUnfusedOnAwkwardMemory) {
  const FrameType type{Format::bayer_grbg12, {745, 531}};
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
