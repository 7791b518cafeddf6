#pragma once

#include <array>
#include <filesystem>
#include <opencv2/core.hpp>

/// What `load` and `undistort` read, as files for framelane and as pictures for the peers. All are for 1920×1080.
namespace framelane::bench {

inline constexpr const char* zone_file = "zone.pgm";
inline constexpr const char* lens_file = "lens.yaml";

/// 255 inside an ellipse, and 0 outside.
[[nodiscard]] cv::Mat zone();
/// The column and the row that each undistorted pixel comes from, in floats.
[[nodiscard]] std::array<cv::Mat, 2> lens_maps();

/// A temporary folder with the files, which is the current one for as long as this lives.
class Props {
 public:
  Props();
  Props(const Props&) = delete;
  Props& operator=(const Props&) = delete;
  ~Props();

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

}  // namespace framelane::bench
