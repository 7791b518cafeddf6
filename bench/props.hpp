#pragma once

#include <array>
#include <filesystem>
#include <opencv2/core.hpp>
#include <span>
#include <string>

#include "cases.hpp"

/// What `load` and `undistort` read, as files for framelane and as pictures for the peers.
namespace framelane::bench {

/// 255 inside an ellipse, and 0 outside.
[[nodiscard]] cv::Mat zone(Size size);
/// The column and the row that each undistorted pixel comes from, in floats.
[[nodiscard]] std::array<cv::Mat, 2> lens_maps(Size size);

[[nodiscard]] std::string zone_file(Size size);
[[nodiscard]] std::string lens_file(Size size);

/// A temporary folder with the files of these cases, which is the current one for as long as this lives.
class Props {
 public:
  explicit Props(std::span<const Case> jobs);
  Props(const Props&) = delete;
  Props& operator=(const Props&) = delete;
  ~Props();

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

}  // namespace framelane::bench
