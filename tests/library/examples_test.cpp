#include <algorithm>
#include <iterator>
#include <sstream>

#include "files/workspace.hpp"
#include "framelane/device.hpp"

namespace framelane::test {
namespace {

using Example = InWorkspace;

TEST_F(Example, CameraTo4k) {
  EXPECT_THAT(ok("example_camera_to_4k test: take.mp4 3"), testing::StartsWith("3 frames of H.264"));
  EXPECT_EQ(probe("take.mp4", "stream=codec_name,width,height,nb_read_frames"), "h264,3840,2160,3");
  EXPECT_TRUE(ends_with(shell("example_camera_to_4k test: take.mp4 3"), 1, {"take.mp4 exists"}));
}

TEST_F(Example, JpegFromDevice) {
  if (const std::string reason = why_unusable(Device::cuda()); !reason.empty()) GTEST_SKIP() << reason;
  ok("example_jpeg_from_device %02d.jpg");
  std::string greys;
  for (int frame = 0; frame < 20; ++frame) greys += static_cast<char>(10 * frame);
  EXPECT_TRUE(same_bytes(decoded("%02d.jpg", "-vf format=gray,crop=1:1"), greys, 1));
}

TEST_F(Example, OpenCvMat) {
  ok("example_opencv_mat edges.mp4");
  EXPECT_EQ(probe("edges.mp4", "stream=width,height,nb_read_frames"), "1280,360,25");
  // A row of the result, through the middle of the last frame's circle. Unequalised, its edge would be below 60.
  const std::string row = decoded("edges.mp4", "-vf 'select=eq(n\\,24),format=gray,crop=640:1:640:180'");
  const std::vector<std::uint8_t> edges(row.begin(), row.end());
  EXPECT_GT(edges.at(500), 200);
  EXPECT_LT(edges.at(560), 20);
  EXPECT_GT(edges.at(620), 200);
}

TEST_F(Example, ControlLoop) {
  std::istringstream lines(ok("example_control_loop"));
  const std::vector<double> distances(std::istream_iterator<double>(lines), {});
  ASSERT_EQ(distances.size(), 60);
  EXPECT_GT(std::ranges::max(distances), 3);
  EXPECT_LT(distances.back(), 1.5);
}

}  // namespace
}  // namespace framelane::test
