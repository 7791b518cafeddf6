#include "props.hpp"

#include <fmt/os.h>

#include <cmath>
#include <cstdlib>
#include <opencv2/imgproc.hpp>

#include "framelane/error.hpp"

namespace framelane::bench {
namespace {

constexpr double barrel = -0.25;

int focal_length(Size size) { return size.width * 35 / 48; }

/// OpenCV's remap rounds to these. From a float it would round twice, which far from the corner often gives the next.
float in_32nds(double position) { return static_cast<float>(std::nearbyint(32 * position) / 32); }

void write_files(const Case& job) {
  const Size size = job.input.size;
  if (job.job == Job::mask && !std::filesystem::exists(zone_file(size))) {
    const cv::Mat mask = zone(size);
    fmt::output_file(zone_file(size))
        .print("P5\n{} {}\n255\n{}", size.width, size.height, std::string(mask.datastart, mask.dataend));
  } else if (job.job == Job::undistort) {
    fmt::output_file(lens_file(size), fmt::file::WRONLY | fmt::file::CREATE | fmt::file::TRUNC)
        .print("K: [{0}, 0, {1}, 0, {0}, {2}, 0, 0, 1]\nD: [{3}, 0, 0, 0, 0]\n", focal_length(size), size.width / 2.0,
               size.height / 2.0, barrel);
  }
  for (const Case& link : job.links) write_files(link);
}

}  // namespace

cv::Mat zone(Size size) {
  const cv::Size whole(size.width, size.height);
  cv::Mat mask = cv::Mat::zeros(whole, CV_8U);
  cv::ellipse(mask, whole / 2, whole * 5 / 12, 0, 0, 360, 255, cv::FILLED);
  return mask;
}

std::array<cv::Mat, 2> lens_maps(Size size) {
  std::array maps{cv::Mat(size.height, size.width, CV_32F), cv::Mat(size.height, size.width, CV_32F)};
  const cv::Point2d centre(size.width / 2.0, size.height / 2.0);
  const double focal = focal_length(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const cv::Point2d ray = cv::Point2d(x, y) - centre;
      const cv::Point2d from = centre + ray * (1 + barrel * ray.dot(ray) / (focal * focal));
      maps[0].at<float>(y, x) = in_32nds(from.x);
      maps[1].at<float>(y, x) = in_32nds(from.y);
    }
  }
  return maps;
}

std::string zone_file(Size size) { return fmt::format("{}x{}.pgm", size.width, size.height); }
std::string lens_file(Size size) { return fmt::format("{}x{}.yaml", size.width, size.height); }

Props::Props(std::span<const Case> jobs) {
  std::string name = std::filesystem::temp_directory_path() / "framelane-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make " + name);
  std::filesystem::current_path(folder_ = name);
  for (const Case& job : jobs) write_files(job);
}

Props::~Props() {
  std::error_code ignored;
  std::filesystem::current_path(previous_, ignored);
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace framelane::bench
