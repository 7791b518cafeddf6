// OpenCV's ways with the colour chain, the filters and the steps that move pixels.

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "opencv_ways.hpp"
#include "props.hpp"

namespace framelane::bench {
namespace {

using cv::Mat;

template <class Work>
std::vector<Way> only(std::string name, Work work) {
  return {way_of_mats(std::move(name), work)};
}

Way colour_chain() {
  const auto run = [words = Mat(), rgb = Mat(), bytes = Mat(), table = srgb_table(), finish = convert_and_resize()](
                       const View& in, const View& out) mutable {
    unpack(mat_of(in), words);
    cv::cvtColor(words, rgb, cv::COLOR_BayerBG2RGB);
    cv::transform(rgb, rgb, colour_twist());
    bytes.create(rgb.size(), CV_8UC3);
    look_up<std::uint8_t>(rgb, table, bytes);
    finish(bytes, out);
  };
  return {"one transform, converting first", run, true};
}

std::vector<Way> balance(bool automatic) {
  const auto gains = [automatic](const Mat& in) {
    return automatic ? grey_world_gains(in) : cv::Vec3f(balance_gains.data());
  };
  // A diagonal matrix has a loop of its own, which is not the quicker one.
  const auto with = [gains](float off_diagonal) {
    return [=](const Mat& in, const Mat& out) {
      cv::Matx33f matrix = cv::Matx33f::diag(gains(in));
      matrix(0, 1) = off_diagonal;
      cv::transform(in, out, matrix);
    };
  };
  return {way_of_mats("diagonal transform", with(0)), way_of_mats("transform", with(1e-5F))};
}

std::vector<Way> defects() {
  Mat ring = Mat::ones(3, 3, CV_8U);
  ring.at<std::uint8_t>(1, 1) = 0;
  return only("erode, dilate, max, min", [ring, bound = Mat()](const Mat& in, Mat out) mutable {
    cv::erode(in, bound, ring);
    cv::max(in, bound, out);
    cv::dilate(in, bound, ring);
    cv::min(out, bound, out);
  });
}

std::vector<Way> undistort(Size size) {
  const std::array maps = lens_maps(size);
  Mat whole;
  Mat fractions;
  cv::convertMaps(maps[0], maps[1], whole, fractions, CV_16SC2);
  return only("remap", [=](const Mat& in, const Mat& out) { cv::remap(in, out, whole, fractions, cv::INTER_LINEAR); });
}

/// The zone has all of a pixel's bits, so that the quickest operation does.
std::vector<Way> mask(const FrameType& input) {
  Mat open = Mat::zeros(input.size.height, input.size.width, mat_of(Frame(input)).type());
  open.setTo(cv::Scalar::all(255 * counts_a_level(input.format)), zone(input.size));
  return only("bitwise_and", [open](const Mat& in, const Mat& out) { cv::bitwise_and(in, open, out); });
}

Way tensor(double peak) {
  return {"split, convertTo", [peak, planes = std::vector<Mat>()](const View& in, const View& out) mutable {
            cv::split(mat_of(in), planes);
            for (int i = 0; i < 3; ++i) {
              planes[i].convertTo(mat_of(out, i), CV_32F, 1 / (peak * tensor_deviations[i]),
                                  -tensor_means[i] / tensor_deviations[i]);
            }
          }};
}

}  // namespace

double srgb(double linear) { return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055; }

Mat srgb_table() {
  Mat table(1, 4096, CV_8U);
  for (int i = 0; i < table.cols; ++i) table.data[i] = cv::saturate_cast<std::uint8_t>(255 * srgb(i / 4095.0));
  return table;
}

cv::Matx34f colour_twist() {
  constexpr float gain = 4095.0F / (4095 - black_of_12_bits);
  constexpr float offset = -gain * black_of_12_bits;
  const cv::Matx34f levels(gain, 0, 0, offset, 0, gain, 0, offset, 0, 0, gain, offset);
  return cv::Matx33f(colour_matrix.data()) * cv::Matx33f::diag(cv::Vec3f(balance_gains.data())) * levels;
}

cv::Vec3f grey_world_gains(const Mat& rgb) {
  const cv::Scalar sums = cv::sum(rgb);
  const double most = std::max({sums[0], sums[1], sums[2]});
  return cv::Vec3d(most / sums[0], most / sums[1], most / sums[2]);
}

std::vector<Way> opencv_step_ways(const Case& job) {
  const cv::Size window(job.window, job.window);
  const int counts = counts_a_level(job.input.format);
  switch (job.job) {
    case Job::colour_chain:
      return {colour_chain()};
    case Job::unpack:
      return only("a plain loop", [](const Mat& in, Mat out) { unpack(in, out); });
    case Job::directional:
      return only("VNG", [](const Mat& in, const Mat& out) { cv::cvtColor(in, out, cv::COLOR_BayerBG2RGB_VNG); });
    case Job::defects:
      return defects();
    case Job::levels:
      return only("convertTo", [counts](const Mat& in, const Mat& out) {
        constexpr double gain = 255.0 / (white_level - black_level);
        in.convertTo(out, -1, gain, -gain * black_level * counts);
      });
    case Job::balance:
    case Job::auto_balance:
      return balance(job.job == Job::auto_balance);
    case Job::sharpen:
      return only("GaussianBlur, addWeighted", [soft = Mat()](const Mat& in, const Mat& out) mutable {
        cv::GaussianBlur(in, soft, {5, 5}, 0);
        cv::addWeighted(in, 2, soft, -1, 0, out);
      });
    case Job::blur:
      return only("GaussianBlur", [=](const Mat& in, const Mat& out) { cv::GaussianBlur(in, out, window, 0); });
    case Job::box:
      return only("blur", [=](const Mat& in, const Mat& out) { cv::blur(in, out, window); });
    case Job::median:
      return only("medianBlur", [=](const Mat& in, const Mat& out) { cv::medianBlur(in, out, window.width); });
    case Job::canny:
      return only("Canny", [](const Mat& in, const Mat& out) { cv::Canny(in, out, canny_low, canny_high); });
    case Job::slope:
      return only("Sobel", [](const Mat& in, const Mat& out) { cv::Sobel(in, out, CV_16S, 1, 0); });
    case Job::sobel_l2:
      return only("two Sobel, magnitude", [x = Mat(), y = Mat()](const Mat& in, const Mat& out) mutable {
        cv::Sobel(in, x, CV_32F, 1, 0, 5);
        cv::Sobel(in, y, CV_32F, 0, 1, 5);
        cv::magnitude(x, y, x);
        x.convertTo(out, out.depth());
      });
    case Job::invert:
      return only("bitwise_not", [](const Mat& in, const Mat& out) { cv::bitwise_not(in, out); });
    case Job::mask:
      return mask(job.input);
    case Job::diff:
      // Like the step, it cannot count on the caller to keep the last frame.
      return only("absdiff, copyTo", [last = Mat()](const Mat& in, const Mat& out) mutable {
        cv::absdiff(in, last.empty() ? in : last, out);
        in.copyTo(last);
      });
    case Job::crop:
      return only("copyTo", [](const Mat& in, const Mat& out) {
        in({(in.size() - out.size()) / 2, out.size()}).copyTo(out);
      });
    case Job::cubic:
    case Job::lanczos:
      return only("resize", [method = job.job == Job::cubic ? cv::INTER_CUBIC : cv::INTER_LANCZOS4](
                                const Mat& in, const Mat& out) { cv::resize(in, out, out.size(), 0, 0, method); });
    case Job::pad:
      return only("copyMakeBorder", [](const Mat& in, const Mat& out) {
        const cv::Size before = (out.size() - in.size()) / 2;
        const cv::Size after = out.size() - in.size() - before;
        cv::copyMakeBorder(in, out, before.height, after.height, before.width, after.width, cv::BORDER_CONSTANT);
      });
    case Job::flip_across:
    case Job::flip_down:
    case Job::half_turn:
      return only("flip", [code = job.job == Job::flip_across ? 1
                                  : job.job == Job::flip_down
                                      ? 0
                                      : -1](const Mat& in, const Mat& out) { cv::flip(in, out, code); });
    case Job::rotate:
      return only("rotate", [](const Mat& in, const Mat& out) { cv::rotate(in, out, cv::ROTATE_90_CLOCKWISE); });
    case Job::undistort:
      return undistort(job.input.size);
    case Job::tensor:
      return {tensor(255 * counts)};
    default:
      return {};
  }
}

}  // namespace framelane::bench
