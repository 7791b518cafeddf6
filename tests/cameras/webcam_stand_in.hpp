#pragma once

#include <linux/videodev2.h>

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "framelane/format.hpp"

namespace framelane::test {

/// Answers the library's system calls as a USB webcam's driver would, for what the kernel's test driver lacks.
/// It is at `path` for as long as it lives, and a test sets its members before opening it.
class WebcamStandIn {
 public:
  static constexpr const char* path = "/dev/video-stand-in";

  struct Mode {
    std::uint32_t fourcc = 0;
    Size size{};
    double fps = 0;

    bool operator==(const Mode&) const = default;
  };

  WebcamStandIn();
  WebcamStandIn(const WebcamStandIn&) = delete;
  WebcamStandIn& operator=(const WebcamStandIn&) = delete;
  ~WebcamStandIn();

  /// These return as the system's own do.
  [[nodiscard]] int open();
  [[nodiscard]] int ioctl(unsigned long request, void* argument);
  [[nodiscard]] bool owns(int descriptor) const;

  std::uint32_t abilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
  std::vector<Mode> modes{{V4L2_PIX_FMT_YUYV, {640, 480}, 30},   {V4L2_PIX_FMT_YUYV, {1920, 1080}, 5},
                          {V4L2_PIX_FMT_MJPEG, {640, 480}, 30},  {V4L2_PIX_FMT_MJPEG, {1920, 1080}, 30000.0 / 1001},
                          {V4L2_PIX_FMT_MJPEG, {1280, 720}, 60}, {V4L2_PIX_FMT_MJPEG, {64, 48}, 25}};
  Mode mode = modes[0];
  std::map<std::uint32_t, std::int32_t> controls{
      {V4L2_CID_GAIN, 0}, {V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_APERTURE_PRIORITY}, {V4L2_CID_EXPOSURE_ABSOLUTE, 250}};
  /// What it sends, before it falls silent.
  std::deque<std::string> frames;
  /// The error that each of these requests gives.
  std::map<unsigned long, int> errors;
  int open_error = 0;

 private:
  [[nodiscard]] int answer(unsigned long request, void* argument);
  [[nodiscard]] int list_format(v4l2_fmtdesc& entry) const;
  [[nodiscard]] int list_size(v4l2_frmsizeenum& entry) const;
  [[nodiscard]] int list_interval(v4l2_frmivalenum& entry) const;
  [[nodiscard]] Mode nearest(const v4l2_pix_format& wanted) const;
  [[nodiscard]] int list_control(v4l2_query_ext_ctrl& entry) const;
  [[nodiscard]] int dequeue(v4l2_buffer& buffer);

  /// A file in memory, which holds the buffers and so can be mapped and polled.
  int memory_;
  std::deque<std::uint32_t> queued_;
  std::uint32_t sequence_ = 0;
};

}  // namespace framelane::test
