#pragma once

#include <array>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "framelane/frame.hpp"

namespace framelane::bench {

/// Two frames of one scene, between which it has moved a little. Frame after frame takes them in turn.
using FramePair = std::array<Frame, 2>;

/// The Kodak photographs of FRAMELANE_CORPUS side by side, or a generated texture without them.
class Scene {
 public:
  Scene();

  [[nodiscard]] std::string description() const;
  [[nodiscard]] FramePair frames(const FrameType& type) const;

 private:
  std::vector<cv::Mat> tiles_;
  bool photographs_ = false;
  /// The last that were asked for, which the next case often has too.
  mutable FramePair last_;
};

/// OpenCV's, such as CV_16U.
[[nodiscard]] int depth_of(Format format);
/// What one level of a byte is in this format's counts.
[[nodiscard]] int counts_a_level(Format format);
[[nodiscard]] bool is_yuv(Format format);

/// One memory plane of a host frame, with its interleaved channels. The pixels are shared.
[[nodiscard]] cv::Mat mat_of(const View& view, int plane = 0);

/// Each channel of a host frame, whichever way they lie in memory.
[[nodiscard]] std::vector<cv::Mat> channels_of(const View& view);

/// From GenICam's 12p, by a plain loop, since OpenCV has nothing for it.
void unpack(const cv::Mat& packed, cv::Mat& words);

/// Converts to limited-range BT.709, and then resizes each channel to its plane.
void write_nv12(const cv::Mat& rgb, const View& nv12);

}  // namespace framelane::bench
