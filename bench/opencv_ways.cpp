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

int repacking(const Case& job) {
  if (job.input.format == Format::gray) return cv::COLOR_GRAY2RGB;
  if (job.input.format == Format::bgra) return cv::COLOR_BGRA2RGB;
  return job.output.format == Format::bgr24 ? cv::COLOR_RGB2BGR : cv::COLOR_RGB2RGBA;
}

Way resizing(int method, std::string name = "resize") {
  return way_of_mats(std::move(name),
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

/// The gradients of words do not fit into words.
Way sobel_of_words() {
  return way_of_mats("two Sobel", [x = Mat(), y = Mat()](const Mat& in, const Mat& out) mutable {
    cv::Sobel(in, x, CV_32F, 1, 0);
    cv::Sobel(in, y, CV_32F, 0, 1);
    cv::absdiff(x, cv::Scalar(), x);
    cv::absdiff(y, cv::Scalar(), y);
    cv::add(x, y, out, cv::noArray(), CV_16U);
  });
}

Way from_yuv(Format format) {
  if (format == Format::yuyv422) return conversion(cv::COLOR_YUV2RGB_YUYV);
  return {"cvtColor", [code = format == Format::nv12 ? cv::COLOR_YUV2RGB_NV12 : cv::COLOR_YUV2RGB_I420](
                          const View& in, const View& out) { cv::cvtColor(stacked(in), mat_of(out), code); }};
}

/// Without a level it is Otsu's. OpenCV's threshold keeps the depth, so words are compared.
Way threshold(const Case& job, int level, int flags) {
  if (job.input.format == Format::gray) {
    return way_of_mats("threshold", [=](const Mat& in, const Mat& out) { cv::threshold(in, out, level, 255, flags); });
  }
  if (flags == cv::THRESH_BINARY) {
    return way_of_mats("compare", [=](const Mat& in, const Mat& out) { cv::compare(in, level, out, cv::CMP_GT); });
  }
  return way_of_mats("threshold, convertTo", [flags, words = Mat()](const Mat& in, const Mat& out) mutable {
    cv::threshold(in, words, 0, 255, flags);
    words.convertTo(out, CV_8U);
  });
}

Way gamma(int depth) {
  const Mat table = gamma_table(depth);
  if (depth == CV_8U) return way_of_mats("LUT", [=](const Mat& in, const Mat& out) { cv::LUT(in, table, out); });
  return way_of_mats("a plain loop", [=](const Mat& in, const Mat& out) { look_up<std::uint16_t>(in, table, out); });
}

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

cv::Mat gamma_table(int depth) {
  const int peak = depth == CV_8U ? 255 : 65535;
  Mat table(1, peak + 1, CV_64F);
  for (int i = 0; i <= peak; ++i) table.at<double>(i) = peak * std::pow(1.0 * i / peak, 1 / display_gamma);
  table.convertTo(table, depth);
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
      if (depth_of(job.input.format) == CV_16U) return {sobel_of_words()};
      if (job.input.format != Format::gray) return {sobel(Sobel(false))};
      return {sobel(Sobel(false)), sobel(Sobel(true))};
    case Job::repack:
      return {conversion(repacking(job))};
    case Job::rescale:
      return {
          way_of_mats("convertTo", [gain = 1.0 * counts_a_level(job.output.format) / counts_a_level(job.input.format)](
                                       const Mat& in, const Mat& out) { in.convertTo(out, out.depth(), gain); })};
    case Job::debayer_resize:
      return {way_of_mats("cvtColor, resize", [rgb = Mat()](const Mat& in, const Mat& out) mutable {
        cv::cvtColor(in, rgb, rggb_to_rgb);
        cv::resize(rgb, out, out.size());
      })};
    case Job::edges:
      return {edges(Sobel(false)), edges(Sobel(true))};
    case Job::gray:
      return {conversion(job.input.format == Format::bgra ? cv::COLOR_BGRA2GRAY : cv::COLOR_RGB2GRAY)};
    case Job::malvar:
    case Job::bilinear:
      return {conversion(rggb_to_rgb)};
    case Job::nearest:
      return {resizing(cv::INTER_NEAREST_EXACT), resizing(cv::INTER_NEAREST, "resize, half a pixel off")};
    case Job::resize_linear:
      return {resizing(cv::INTER_LINEAR)};
    case Job::resize_area:
      return {resizing(cv::INTER_AREA)};
    case Job::to_nv12:
      return {{"cvtColor",
               [](const View& in, const View& out) { cv::cvtColor(mat_of(in), stacked(out), cv::COLOR_RGB2YUV_I420); },
               true}};
    case Job::from_yuv:
      return {from_yuv(job.input.format)};
    case Job::threshold:
      return {threshold(job, edge_threshold * counts_a_level(job.input.format), cv::THRESH_BINARY)};
    case Job::otsu:
      return {threshold(job, 0, cv::THRESH_OTSU)};
    case Job::gamma:
      return {gamma(depth_of(job.input.format))};
    case Job::matrix:
      return {way_of_mats("transform", [](const Mat& in, const Mat& out) {
        cv::transform(in, out, cv::Matx33f(colour_matrix.data()));
      })};
    default:
      return opencv_step_ways(job);
  }
}

}  // namespace framelane::bench
