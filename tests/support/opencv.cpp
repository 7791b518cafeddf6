#include "support/opencv.hpp"

#include <cstring>

#include "image/layout.hpp"

namespace framelane::test {
namespace {

int depth_of(const Layout& layout) {
  if (layout.numbers == Numbers::floats) return layout.bits == 32 ? CV_32F : CV_16F;
  return layout.numbers == Numbers::signed_counts ? CV_16S : layout.bits > 8 ? CV_16U : CV_8U;
}

}  // namespace

cv::Mat mat_of(const View& view) {
  const Layout& layout = layout_of(view.type.format);
  CV_Assert(layout.model != Model::yuv && plane_count(view.type.format) == 1);
  cv::Mat mat(view.type.size.height, view.type.size.width, CV_MAKETYPE(depth_of(layout), layout.channels[0].step));
  copy(view, view_of(mat, view.type.format));
  return mat;
}

View view_of(const cv::Mat& mat, Format format) {
  return View::of({format, {mat.cols, mat.rows}}, mat.data, static_cast<std::ptrdiff_t>(mat.step));
}

std::vector<cv::Mat> channels_of(const View& view) {
  const Layout& layout = layout_of(view.type.format);
  const std::ptrdiff_t bytes = layout.sample_bytes();
  std::vector<cv::Mat> channels;
  for (const ChannelLayout& channel : layout.channels) {
    const Size size = layout.channel_size(channels.size(), view.type.size);
    const PlaneView plane = view.planes[channel.plane];
    cv::Mat& mat = channels.emplace_back(size.height, size.width, depth_of(layout));
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        std::memcpy(mat.ptr(y, x), plane.data + y * plane.stride + (channel.offset + x * channel.step) * bytes, bytes);
      }
    }
    if (layout.shift > 0) mat /= 1 << layout.shift;
  }
  return channels;
}

testing::AssertionResult same_pixels(const cv::Mat& actual, const cv::Mat& expected, double tolerance) {
  if (actual.size() != expected.size() || actual.channels() != expected.channels()) {
    return testing::AssertionFailure() << "got " << actual.channels() << " channels of " << actual.size()
                                       << ", expected " << expected.channels() << " of " << expected.size();
  }
  cv::Mat got;
  cv::Mat want;
  actual.reshape(1).convertTo(got, CV_64F);
  expected.reshape(1).convertTo(want, CV_64F);
  const cv::Mat error = cv::abs(got - want);
  double worst = 0;
  cv::Point at;
  cv::minMaxLoc(error, nullptr, &worst, nullptr, &at);
  if (worst <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << cv::countNonZero(error > tolerance) << " samples of " << actual.size()
                                     << " are off; the worst is channel " << at.x % actual.channels() << " at ("
                                     << at.x / actual.channels() << ", " << at.y << "): " << got.at<double>(at)
                                     << " for " << want.at<double>(at);
}

}  // namespace framelane::test
