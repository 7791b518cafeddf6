#include <fmt/format.h>
#include <gmock/gmock.h>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Tensor = StepTest;
using testing::HasSubstr;
using enum Format;

TEST_P(Tensor, IsPlanesOfRedGreenAndBlueNormalised) {
  const std::array means{0.485, 0.456, 0.406};
  const std::array deviations{0.229, 0.224, 0.225};
  for (const Format format : {bgr24, rgba64le}) {
    for (const Size size : odd_sizes) {
      const Frame input = random_frame({format, size});
      const Frame output = run("tensor mean=0.485,0.456,0.406 std=0.229,0.224,0.225", input);
      ASSERT_EQ(output.type().format, rgbpf32);
      for (std::size_t i = 0; i < 3; ++i) {
        const cv::Mat expected =
            as_double(channels_of(input)[i], 1 / deviations[i] / peak_of(format), -means[i] / deviations[i]);
        EXPECT_TRUE(same_pixels(channels_of(output)[i], expected, 1e-6));
      }
    }
  }
}

TEST_P(Tensor, OfGreyIsOnePlaneFromZeroToOne) {
  expect_like("tensor", gray12, odd_sizes, 2e-7, [](const cv::Mat& input) { return as_double(input, 1.0 / 4095); });
  EXPECT_EQ(pipeline("tensor mean=0,0.5,1").output_types({gray, {4, 4}}).front().format, rgbpf32);
}

TEST_P(Tensor, InHalvesIsTheNearest) {
  for (const auto& job : {std::pair{0.5, 0.25}, {0.0, 1e4}}) {
    expect_like(fmt::format("tensor mean={} std={} dtype=float16", job.first, job.second), gray, odd_sizes, 0,
                [&](const cv::Mat& input) {
                  cv::Mat halves;
                  as_double(input, 1 / job.second / 255, -job.first / job.second).convertTo(halves, CV_16F);
                  return halves;
                });
  }
}

TEST(Tensors, AreRefusedWhereTheyHaveNoMeaning) {
  EXPECT_THAT(refusal_of("tensor std=0", {gray, {4, 4}}), HasSubstr("std needs numbers from 1e-06"));
  EXPECT_THAT(refusal_of("tensor mean=1,2", {gray, {4, 4}}), HasSubstr("one number, or three"));
  EXPECT_THAT(refusal_of("tensor | resize 2x2", {gray, {4, 4}}), HasSubstr("resize cannot take the floats"));
  EXPECT_THAT(refusal_of("tensor | jpeg", {gray, {4, 4}}), HasSubstr("jpeg cannot take the floats"));
}

FRAMELANE_ON_EACH_DEVICE(Tensor);

}  // namespace
}  // namespace framelane::test
