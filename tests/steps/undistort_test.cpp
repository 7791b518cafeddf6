#include <fmt/format.h>
#include <gmock/gmock.h>

#include "files/workspace.hpp"
#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Undistort = StepTest;
using testing::HasSubstr;
using enum Format;

constexpr Size calibrated{321, 200};
const cv::Matx33d camera(250, 0, 163.5, 0, 245, 97.25, 0, 0, 1);
const std::vector<double> barrel{-0.28, 0.07, 0.002, -0.001, 0.01};
const std::vector<double> pincushion{0.4, 0.1, 0.002, -0.001, 0.01, 0.02, -0.03, 0.04};
const std::vector<double> fisheye{-0.03, 0.05, -0.02, 0.004};

/// The formulas of OpenCV's manual. Four coefficients are a fisheye's.
cv::Mat undistorted(const cv::Mat& input, std::vector<double> d, const cv::Matx33d& ideal = camera) {
  const bool is_fisheye = d.size() == 4;
  d.resize(8);
  cv::Mat_<cv::Vec2s> whole(input.size());
  cv::Mat_<std::uint16_t> fractions(input.size());
  const cv::Matx33d to_ray = ideal.inv();
  whole.forEach([&](cv::Vec2s& corner, const int* at) {
    const cv::Vec3d ray = to_ray * cv::Vec3d(at[1], at[0], 1);
    const double x = ray[0] / ray[2];
    const double y = ray[1] / ray[2];
    const double r = std::max(std::hypot(x, y), 1e-12);
    const auto power = [base = is_fisheye ? std::atan(r) : r](int n) { return std::pow(base, n); };
    cv::Vec3d bent(x, y, 0);
    if (is_fisheye) {
      bent *= (power(1) + d[0] * power(3) + d[1] * power(5) + d[2] * power(7) + d[3] * power(9)) / r;
    } else {
      bent *= (1 + d[0] * power(2) + d[1] * power(4) + d[4] * power(6)) /
              (1 + d[5] * power(2) + d[6] * power(4) + d[7] * power(6));
      bent +=
          cv::Vec3d(2 * d[2] * x * y + d[3] * (r * r + 2 * x * x), d[2] * (r * r + 2 * y * y) + 2 * d[3] * x * y, 0);
    }
    const cv::Vec3i steps = camera * (bent + cv::Vec3d(0, 0, 1)) * 32;
    corner = {static_cast<short>(steps[0] >> 5), static_cast<short>(steps[1] >> 5)};
    fractions(at) = (steps[1] & 31) * 32 + (steps[0] & 31);
  });
  cv::Mat result;
  cv::remap(input, result, whole, fractions, cv::INTER_LINEAR);
  return result;
}

void write_opencv(const std::string& path, const std::vector<double>& distortion, const std::string& more = {}) {
  cv::FileStorage file(path, cv::FileStorage::WRITE);
  file << "calibration_time"
       << "Sat Jan  2 12:00:00 2021"
       << "image_width" << calibrated.width << "image_height" << calibrated.height;
  file.writeComment("flags: +fix_aspectRatio");
  file << "camera_matrix" << cv::Mat(camera) << "distortion_coefficients" << cv::Mat(distortion);
  if (!more.empty()) file << more << 1;
}

std::string ros_file(std::string_view model, const std::vector<double>& distortion) {
  return fmt::format(R"(image_width: 321
image_height: 200
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [250.0, 0., 163.5,
         0., 2.45e+02, 97.25,
         0., 0., 1.]
distortion_model: {}
distortion_coefficients:
  rows: 1
  cols: {}
  data: [{}]
rectification_matrix:
  rows: 3
  cols: 3
  data: [0.96, -0.28, 0, 0.28, 0.96, 0, 0, 0, 1]
projection_matrix:
  rows: 3
  cols: 4
  data: [200, 0, 160, -12, 0, 210, 100, 0, 0, 0, 1, 0]
)",
                     model, distortion.size(), fmt::join(distortion, ", "));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

const cv::Matx33d ros_ideal =
    cv::Matx33d(200, 0, 160, 0, 210, 100, 0, 0, 1) * cv::Matx33d(0.96, -0.28, 0, 0.28, 0.96, 0, 0, 0, 1);

TEST_P(Undistort, FollowsOpenCvsFiles) {
  const Workspace workspace;
  for (const std::string path : {"my camera.yml", "camera.XML", "camera.json"}) {
    write_opencv(path, barrel);
    expect_like(fmt::format("undistort '{}'", path), gray, {&calibrated, 1}, 1,
                [](const cv::Mat& input) { return undistorted(input, barrel); });
  }
  write_opencv("wide.yaml", pincushion);
  for (const Format format : {rgb24, bgra, gray16le}) {
    expect_like("undistort wide.yaml", format, {&calibrated, 1}, 1,
                [](const cv::Mat& input) { return undistorted(input, pincushion); });
  }
}

TEST_P(Undistort, TakesTheFisheyeModelFromTheFileOrTheStep) {
  const Workspace workspace;
  write_opencv("said.yml", fisheye, "fisheye_model");
  write_opencv("unsaid.yml", fisheye);
  for (const char* text : {"undistort said.yml", "undistort unsaid.yml model=fisheye"}) {
    expect_like(text, gray, {&calibrated, 1}, 1, [](const cv::Mat& input) { return undistorted(input, fisheye); });
  }
  EXPECT_THAT(refusal_of("undistort unsaid.yml", {gray, calibrated}), HasSubstr("add model=fisheye or model=pinhole"));
}

TEST_P(Undistort, RectifiesAsRosDoes) {
  const Workspace workspace;
  for (const auto& job :
       {std::pair{"plumb_bob", barrel}, {"rational_polynomial", pincushion}, {"equidistant", fisheye}}) {
    Workspace::write("ost.yaml", "\xef\xbb\xbf" + replaced(ros_file(job.first, job.second), "\n", "\r\n"));
    expect_like("undistort ost.yaml", gray, {&calibrated, 1}, 1,
                [&](const cv::Mat& input) { return undistorted(input, job.second, ros_ideal); });
  }
}

TEST_P(Undistort, APerfectLensChangesNothingAtAnySize) {
  const Workspace workspace;
  Workspace::write("a.json", R"({"mtx": [[90, 0, 4], [0, 90, 1], [0, 0, 1]], "dist": [[0, 0, 0, 0, 0]]})");
  expect_like("undistort a.json", rgb24, odd_sizes, 0, [](const cv::Mat& input) { return input; });
}

TEST_P(Undistort, TakesRosMessagesWithFieldsThatWereNotSet) {
  const Workspace workspace;
  const std::string rest = "K: [250, 0, 163.5, 0, 245, 97.25, 0, 0, 1]\nR: [0, 0, 0, 0, 0, 0, 0, 0, 0]\n";
  Workspace::write("perfect.yaml", rest + "D: []\nP: [250, 0, 163.5, 0, 0, 245, 97.25, 0, 0, 0, 1, 0]\n");
  expect_like("undistort perfect.yaml", gray, {&calibrated, 1}, 0, [](const cv::Mat& input) { return input; });
  const std::string wide = rest + "P: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]\ndistortion_model: equidistant\n";
  Workspace::write("wide.yaml", wide + fmt::format("D: [{}, 0.0]\n", fmt::join(fisheye, ", ")));
  expect_like("undistort wide.yaml", gray, {&calibrated, 1}, 1,
              [](const cv::Mat& input) { return undistorted(input, fisheye); });
  Workspace::write("wide.yaml", wide + fmt::format("D: [{}, 0.1]\n", fmt::join(fisheye, ", ")));
  EXPECT_THAT(refusal_of("undistort wide.yaml", {gray, calibrated}), HasSubstr("D has 5 numbers, and needs 4"));
}

TEST_P(Undistort, ScalesACalibrationToPicturesOfItsShape) {
  const Workspace workspace;
  write_opencv("a.yml", barrel);
  cv::Mat input;
  cv::resize(noise(gray, {9, 6}), input, {calibrated.width, calibrated.height}, 0, 0, cv::INTER_CUBIC);
  EXPECT_TRUE(same_pixels(run("resize 642x400 | undistort a.yml | resize 321x200", input, gray),
                          undistorted(input, barrel), 2));
  EXPECT_THAT(refusal_of("undistort a.yml", {gray, {320, 240}}), HasSubstr("is for 321x200, and a picture of 320x240"));
}

TEST(Calibrations, ThatAreWrongAreRefusedWithTheCause) {
  const Workspace workspace;
  const auto refusal = [](const std::string& text, const std::string& path = "a.yaml") {
    Workspace::write(path, text);
    return refusal_of("undistort " + path, {gray, calibrated});
  };
  const auto changed = [&](const char* from, const char* to) {
    return refusal(replaced(ros_file("plumb_bob", barrel), from, to));
  };
  EXPECT_THAT(refusal_of("undistort gone.yaml", {gray, calibrated}), HasSubstr("gone.yaml: No such file"));
  EXPECT_THAT(refusal(""), HasSubstr("it has no camera_matrix"));
  EXPECT_THAT(refusal("a: [1, 2"), HasSubstr("not YAML"));
  EXPECT_THAT(refusal(std::string(100'000, '['), "a.json"), HasSubstr("not JSON"));
  EXPECT_THAT(refusal(std::string(100'000, '[')), HasSubstr("not YAML"));
  EXPECT_THAT(refusal("<opencv_storage><a>", "a.xml"), HasSubstr("not XML"));
  EXPECT_THAT(refusal(std::string(5'000'000, ' ')), HasSubstr("past the limit"));
  EXPECT_THAT(changed("163.5", "163,5"), HasSubstr("camera_matrix has 10 numbers, and needs 9"));
  EXPECT_THAT(changed("163.5", ".nan"), HasSubstr("not a number"));
  EXPECT_THAT(changed("250.0", "0"), HasSubstr("camera_matrix is not a camera's"));
  EXPECT_THAT(changed("plumb_bob", "omni"), HasSubstr("distortion_model is 'omni'"));
  EXPECT_THAT(changed("0.96, -0.28", "0, 0"), HasSubstr("not a rotation"));
}

FRAMELANE_ON_EACH_DEVICE(Undistort);

}  // namespace
}  // namespace framelane::test
