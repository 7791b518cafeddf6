#include "framelane/bench.hpp"

#include "diagnosis/reports.hpp"
#include "framelane/error.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

class Bench : public OnEachDevice, public Workspace {
 protected:
  [[nodiscard]] Json figures(const std::string& arguments) const {
    return Json::parse(ok(fmt::format("framelane bench {} --json --device {}", arguments, name(device()))));
  }
};

TEST_P(Bench, TimesAPipelineFusedAndNot) {
  const Json all = figures("test: 'gray | sobel | threshold 9' --size 640x480");
  EXPECT_EQ(all["device"], name(device()));
  EXPECT_EQ(all["kernels_per_frame"], 1);
  ASSERT_EQ(all["timings"].size(), 2);
  EXPECT_EQ(all["timings"][1]["fused"], false);
  EXPECT_EQ(all["timings"][1]["kernels_per_frame"], 3);
  for (const char* figure : {"frame_us", "call_us", "host_us", "floor_us"}) {
    EXPECT_GT(all[figure], 0) << figure;
    EXPECT_EQ(all[figure], all["timings"][0][figure]);
  }
}

TEST_P(Bench, TakesFilesListsAndStreamsAsResults) {
  make_clip("still.png", 1);
  EXPECT_GT(figures("still.png jpeg")["frame_us"], 0);
  EXPECT_GT(figures("still.png 'threshold 99 | blobs'")["frame_us"], 0);
  EXPECT_THAT(figures("still.png 'sobel | h264'")["notes"].dump(), HasSubstr("the video encoder is left out"));
}

TEST_P(Bench, TheFloorIsTheBytesOverTheBandwidth) {
  const Frame rgb({Format::rgb24, {200, 100}});
  const auto bytes = [&](const char* text, const Frame& frame) {
    return std::lround(time_pipeline(text, {.device = device()}, {&frame, 1}).floor.count() * copy_bandwidth(device()));
  };
  EXPECT_EQ(bytes("gray", rgb), 200 * 100 * (3 + 1));
  EXPECT_EQ(bytes("gray", Frame({Format::nv12, {200, 100}})), 200 * 100 * (1 + 1));
  EXPECT_EQ(bytes("gray | crop 20x10", rgb), 20 * 10 * (3 + 1));
  EXPECT_EQ(bytes("threshold 9 | blobs", rgb), 200 * 100 * 3);
  EXPECT_THROW(std::ignore = time_pipeline("gray", {.device = device()}, {}), UsageError);
}

FRAMELANE_ON_EACH_DEVICE(Bench);

using BenchCommand = InWorkspace;

TEST_F(BenchCommand, SaysWhichDeviceToUse) {
  const std::string table = ok("framelane bench test: invert --size 16x16");
  EXPECT_THAT(table, testing::ContainsRegex("cpu +yes +1 .*\n +cpu +no "));
  EXPECT_THAT(table, HasSubstr("Use the CPU")) << "so few pixels are not worth a launch";
  EXPECT_EQ(table.find("cuda:0  yes") != std::string::npos, why_unusable(Device::cuda()).empty());
}

TEST_F(BenchCommand, RefusesWhatRunWould) {
  EXPECT_TRUE(ends_with(shell("framelane bench absent.mp4 'sobol'"), 2, {"did you mean 'sobel'"}));
  EXPECT_TRUE(ends_with(shell("framelane bench absent.mp4 sobel"), 1, {"absent.mp4"}));
  EXPECT_TRUE(ends_with(shell("framelane bench test: sobel --device cuda:99"), 1, {"cannot use cuda:99"}));
}

}  // namespace
}  // namespace framelane::test
