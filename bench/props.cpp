#include "props.hpp"

#include <fmt/os.h>

#include <cstdlib>
#include <opencv2/imgproc.hpp>

#include "framelane/error.hpp"

namespace framelane::bench {
namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr double focal_length = 1400;
constexpr double barrel = -0.25;

}  // namespace

cv::Mat zone() {
  cv::Mat mask = cv::Mat::zeros(height, width, CV_8U);
  cv::ellipse(mask, {width / 2, height / 2}, {800, 450}, 0, 0, 360, 255, cv::FILLED);
  return mask;
}

std::array<cv::Mat, 2> lens_maps() {
  std::array maps{cv::Mat(height, width, CV_32F), cv::Mat(height, width, CV_32F)};
  const cv::Point2d centre(width / 2.0, height / 2.0);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const cv::Point2d ray = cv::Point2d(x, y) - centre;
      const cv::Point2d from = centre + ray * (1 + barrel * ray.dot(ray) / (focal_length * focal_length));
      maps[0].at<float>(y, x) = static_cast<float>(from.x);
      maps[1].at<float>(y, x) = static_cast<float>(from.y);
    }
  }
  return maps;
}

Props::Props() {
  std::string name = std::filesystem::temp_directory_path() / "framelane-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make " + name);
  folder_ = name;
  const cv::Mat mask = zone();
  fmt::output_file(name + "/" + zone_file)
      .print("P5\n{} {}\n255\n{}", width, height, std::string(mask.datastart, mask.dataend));
  fmt::output_file(name + "/" + lens_file)
      .print("K: [{0}, 0, {1}, 0, {0}, {2}, 0, 0, 1]\nD: [{3}, 0, 0, 0, 0]\n", focal_length, width / 2, height / 2,
             barrel);
  std::filesystem::current_path(folder_);
}

Props::~Props() {
  std::error_code ignored;
  std::filesystem::current_path(previous_, ignored);
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace framelane::bench
