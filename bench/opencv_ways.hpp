#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

#include "pictures.hpp"
#include "rig.hpp"

namespace framelane::bench {

/// The first is the plainest.
[[nodiscard]] std::vector<Way> opencv_ways(const Case& job);

/// For the jobs from `colour_chain` on.
[[nodiscard]] std::vector<Way> opencv_step_ways(const Case& job);

/// A way between frames of one plane each.
template <class Work>
Way way_of_mats(std::string name, Work work) {
  return {std::move(name), [work](const View& in, const View& out) mutable { work(mat_of(in), mat_of(out)); }};
}

/// From a picture of RGB bytes to planar 4:2:0 of any size, converting before the resize.
[[nodiscard]] std::function<void(const cv::Mat& rgb, const View& out)> convert_and_resize();

[[nodiscard]] double srgb(double linear);
/// sRGB's bytes for each of 4096 counts.
[[nodiscard]] cv::Mat srgb_table();
/// The colour chain's levels, balance and matrix as one, with the offsets in the last column.
[[nodiscard]] cv::Matx34f colour_twist();
/// The gains that make a picture's means equal.
[[nodiscard]] cv::Vec3f grey_world_gains(const cv::Mat& rgb);

/// The gamma curve of bytes or of words.
[[nodiscard]] cv::Mat gamma_table(int depth = CV_8U);

/// OpenCV's LUT takes only bytes, so words go through a plain loop.
template <class Entry>
void look_up(const cv::Mat& words, const cv::Mat& table, cv::Mat out) {
  const auto look_up_rows = [&](const cv::Range& rows) {
    for (int y = rows.start; y < rows.end; ++y) {
      const auto* row = words.ptr<std::uint16_t>(y);
      std::transform(
          row, row + words.cols * words.channels(), out.ptr<Entry>(y),
          [curve = table.ptr<Entry>(), last = table.cols - 1](int count) { return curve[std::min(count, last)]; });
    }
  };
  cv::parallel_for_({0, words.rows}, look_up_rows, cv::getNumThreads());
}

}  // namespace framelane::bench
