// Each way keeps its intermediate pictures from call to call, and OpenCV reuses a picture of the right size.

#include "opencv_ways.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "pictures.hpp"

namespace framelane::bench {
namespace {

using cv::Mat;

/// OpenCV names a mosaic by its second row, from the second column on.
constexpr int rggb_to_rgb = cv::COLOR_BayerBG2RGB;

Way conversion(int code) {
  return way_of_mats("cvtColor", [code](const Mat& in, const Mat& out) { cv::cvtColor(in, out, code); });
}

Way resizing(int method) {
  return way_of_mats("resize",
                     [method](const Mat& in, const Mat& out) { cv::resize(in, out, out.size(), 0, 0, method); });
}

/// A tightly packed 4:2:0 frame, as the one tall picture that cvtColor takes it for.
Mat stacked(const View& view) {
  return {view.type.size.height * 3 / 2, view.type.size.width, CV_8U, view.planes[0].data};
}

/// Both make BT.601 and the second makes full range, as OpenCV has nothing else that is as quick.
std::vector<Way> camera() {
  auto last = [rgb = Mat(), large = Mat()](const View& in, const View& out) mutable {
    cv::cvtColor(mat_of(in), rgb, rggb_to_rgb);
    cv::resize(rgb, large, mat_of(out).size());
    cv::cvtColor(large, stacked(out), cv::COLOR_RGB2YUV_I420);
  };
  auto first = [rgb = Mat(), finish = convert_and_resize()](const View& in, const View& out) mutable {
    cv::cvtColor(mat_of(in), rgb, rggb_to_rgb);
    finish(rgb, out);
  };
  return {{"converting last", last, true}, {"converting first", first, true}};
}

Mat box(int side) { return cv::getStructuringElement(cv::MORPH_RECT, {side, side}); }

Way morphology(int operation, const Mat& shape) {
  return way_of_mats("morphologyEx",
                     [=](const Mat& in, const Mat& out) { cv::morphologyEx(in, out, operation, shape); });
}

Way motion(int window, bool merged) {
  return way_of_mats(merged ? "one dilation" : "open and close",
                     [merged, small = box(window), large = box(2 * window - 1), gray = Mat(), previous = Mat(),
                      mask = Mat(), spare = Mat()](const Mat& in, const Mat& out) mutable {
                       cv::cvtColor(in, gray, cv::COLOR_RGB2GRAY);
                       cv::absdiff(gray, previous.empty() ? gray : previous, mask);
                       std::swap(gray, previous);
                       cv::threshold(mask, mask, motion_threshold, 255, cv::THRESH_BINARY);
                       if (merged) {
                         cv::erode(mask, spare, small);
                         cv::dilate(spare, mask, large);
                         cv::erode(mask, out, small);
                       } else {
                         cv::morphologyEx(mask, spare, cv::MORPH_OPEN, small);
                         cv::morphologyEx(spare, out, cv::MORPH_CLOSE, small);
                       }
                     });
}

class Sobel {
 public:
  explicit Sobel(bool together) : together_(together) {}

  [[nodiscard]] std::string name() const { return together_ ? "spatialGradient" : "two Sobel"; }

  void operator()(const Mat& in, const Mat& out) {
    if (together_) {
      cv::spatialGradient(in, across_, down_);
    } else {
      cv::Sobel(in, across_, CV_16S, 1, 0);
      cv::Sobel(in, down_, CV_16S, 0, 1);
    }
    cv::convertScaleAbs(across_, out);
    cv::convertScaleAbs(down_, magnitude_);
    cv::add(out, magnitude_, out);
  }

 private:
  bool together_;
  Mat across_;
  Mat down_;
  Mat magnitude_;
};

Way sobel(const Sobel& filter) { return way_of_mats(filter.name(), filter); }

Way edges(const Sobel& filter) {
  return way_of_mats(filter.name(), [gradient = filter, small = Mat()](const Mat& in, const Mat& out) mutable {
    cv::resize(in, small, out.size(), 0, 0, cv::INTER_AREA);
    gradient(small, out);
    cv::threshold(out, out, edge_threshold, 255, cv::THRESH_BINARY);
  });
}

}  // namespace

std::function<void(const Mat&, const View&)> convert_and_resize() {
  return [yuv = Mat(), planes = std::vector<Mat>(3)](const Mat& rgb, const View& out) mutable {
    cv::cvtColor(rgb, yuv, cv::COLOR_RGB2YCrCb);
    const std::array to{mat_of(out, 0), mat_of(out, 2), mat_of(out, 1)};
    for (int i = 0; i < 3; ++i) {
      if (to[i].size() == yuv.size()) planes[i] = to[i];
    }
    cv::split(yuv, planes.data());
    for (int i = 0; i < 3; ++i) {
      if (to[i].size() != yuv.size()) cv::resize(planes[i], to[i], to[i].size());
    }
  };
}

cv::Mat gamma_table() {
  Mat table(1, 256, CV_8U);
  for (int i = 0; i < table.cols; ++i) {
    table.at<std::uint8_t>(i) = cv::saturate_cast<std::uint8_t>(255 * std::pow(i / 255.0, 1 / display_gamma));
  }
  return table;
}

std::vector<Way> opencv_ways(const Case& job) {
  switch (job.job) {
    case Job::camera:
      return camera();
    case Job::motion:
      return {motion(job.window, false), motion(job.window, true)};
    case Job::erode:
      return {morphology(cv::MORPH_ERODE, box(job.window))};
    case Job::open:
      return {morphology(cv::MORPH_OPEN, box(job.window))};
    case Job::dilate_ellipse:
      return {morphology(cv::MORPH_DILATE, cv::getStructuringElement(cv::MORPH_ELLIPSE, {job.window, job.window}))};
    case Job::sobel:
      return {sobel(Sobel(false)), sobel(Sobel(true))};
    case Job::pad_rgb:
      return {conversion(cv::COLOR_RGB2RGBA)};
    case Job::debayer_resize:
      return {way_of_mats("cvtColor, resize", [rgb = Mat()](const Mat& in, const Mat& out) mutable {
        cv::cvtColor(in, rgb, rggb_to_rgb);
        cv::resize(rgb, out, out.size());
      })};
    case Job::edges:
      return {edges(Sobel(false)), edges(Sobel(true))};
    case Job::gray:
      return {conversion(cv::COLOR_RGB2GRAY)};
    case Job::malvar:
    case Job::bilinear:
      return {conversion(rggb_to_rgb)};
    case Job::resize_linear:
      return {resizing(cv::INTER_LINEAR)};
    case Job::resize_area:
      return {resizing(cv::INTER_AREA)};
    case Job::to_nv12:
      return {{"cvtColor",
               [](const View& in, const View& out) { cv::cvtColor(mat_of(in), stacked(out), cv::COLOR_RGB2YUV_I420); },
               true}};
    case Job::from_nv12:
      return {{"cvtColor", [](const View& in, const View& out) {
                 cv::cvtColor(stacked(in), mat_of(out), cv::COLOR_YUV2RGB_NV12);
               }}};
    case Job::otsu:
      return {way_of_mats("threshold",
                          [](const Mat& in, const Mat& out) { cv::threshold(in, out, 0, 255, cv::THRESH_OTSU); })};
    case Job::gamma:
      return {way_of_mats("LUT", [table = gamma_table()](const Mat& in, const Mat& out) { cv::LUT(in, table, out); })};
    case Job::matrix:
      return {way_of_mats("transform", [](const Mat& in, const Mat& out) {
        cv::transform(in, out, cv::Matx33f(colour_matrix.data()));
      })};
    default:
      return opencv_step_ways(job);
  }
}

}  // namespace framelane::bench
