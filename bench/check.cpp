#include "check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "opencv_ways.hpp"

namespace framelane::bench {
namespace {

using cv::Mat;

/// Malvar, He and Cutler's filters, on an RGGB mosaic.
Mat malvar(const Mat& mosaic) {
  using Filter = cv::Matx<float, 5, 5>;
  // clang-format off
  const Filter green   {0, 0, -2, 0, 0,   0,  0, 4,  0, 0,   -2, 4,  8, 4, -2,   0,  0, 4,  0, 0,   0, 0, -2, 0, 0};
  const Filter diagonal{0, 0, -3, 0, 0,   0,  4, 0,  4, 0,   -3, 0, 12, 0, -3,   0,  4, 0,  4, 0,   0, 0, -3, 0, 0};
  const Filter beside  {0, 0,  1, 0, 0,   0, -2, 0, -2, 0,   -2, 8, 10, 8, -2,   0, -2, 0, -2, 0,   0, 0,  1, 0, 0};
  // clang-format on
  const auto filtered = [&](const Filter& sixteenths) {
    Mat result;
    // The sums are whole sixteenths, so a thirty-second more rounds their halves up.
    cv::filter2D(mosaic, result, -1, sixteenths * (1.0F / 16), {-1, -1}, 1.0 / 32);
    return result;
  };
  const std::array estimates{mosaic, filtered(green), filtered(diagonal), filtered(beside), filtered(beside.t())};
  constexpr int by_site[4][3] = {{0, 1, 2}, {3, 0, 4}, {4, 0, 3}, {2, 1, 0}};
  std::array<Mat, 3> channels;
  for (int site = 0; site < 4; ++site) {
    Mat cell = Mat::zeros(2, 2, CV_8U);
    cell.data[site] = 1;
    const Mat sites = cv::repeat(cell, mosaic.rows / 2, mosaic.cols / 2);
    for (int c = 0; c < 3; ++c) estimates[by_site[site][c]].copyTo(channels[c], sites);
  }
  Mat rgb;
  cv::merge(channels, rgb);
  return rgb;
}

/// OpenCV repeats its result at the border, so it is given a mirrored mosaic and the border is cut off.
Mat bilinear(const Mat& mosaic) {
  Mat larger;
  cv::copyMakeBorder(mosaic, larger, 2, 2, 2, 2, cv::BORDER_REFLECT_101);
  Mat rgb;
  cv::cvtColor(larger, rgb, cv::COLOR_BayerBG2RGB);
  return rgb({{2, 2}, mosaic.size()});
}

/// From limited-range BT.709 with chroma at the left, which OpenCV has no conversion for.
void write_rgb(const View& subsampled, const Mat& rgb) {
  std::vector<Mat> yuv = channels_of(subsampled);
  for (Mat& channel : yuv) {
    channel.convertTo(channel, CV_32F);
    if (channel.size() == rgb.size()) continue;
    const float down = channel.rows == rgb.rows ? 1 : 0.5F;
    cv::warpAffine(channel, channel, cv::Matx23f(0.5F, 0, 0, 0, down, (down - 1) / 2), rgb.size(),
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  }
  auto forward = cv::Matx44f::eye();
  std::copy_n(&rgb_to_yuv[0][0], cv::Matx34f::channels, forward.val);
  Mat pixels;
  cv::merge(yuv, pixels);
  cv::transform(pixels, pixels, forward.inv().get_minor<3, 4>(0, 0));
  pixels.convertTo(rgb, CV_8U);
}

/// Up to the tone curve, as floats from 0 to 255. Each step rounds to 12 bits and clips.
Mat developed(const Mat& packed) {
  constexpr double peak = 4095;
  const auto clip = [&](Mat& picture) { cv::min(picture, cv::Scalar::all(peak), picture); };
  Mat picture;
  unpack(packed, picture);
  const double gain = peak / (peak - black_of_12_bits);
  picture.convertTo(picture, -1, gain, -gain * black_of_12_bits);
  clip(picture = malvar(picture));
  cv::multiply(picture, cv::Scalar(balance_gains[0], balance_gains[1], balance_gains[2]), picture);
  clip(picture);
  picture.convertTo(picture, CV_32F);
  cv::transform(picture, picture, cv::Matx33f(colour_matrix.data()));
  picture.reshape(1).forEach<float>(
      [&](float& value, const int* /*at*/) { value = 255 * srgb(std::clamp(value / peak, 0.0, 1.0)); });
  return picture;
}

/// Where OpenCV's own function is another algorithm, this puts framelane's together from OpenCV's parts.
Frame expected_result(const Case& job, const FramePair& inputs) {
  Frame result(job.output);
  const Mat in = mat_of(inputs[1]);
  const Mat out = mat_of(result);
  switch (job.job) {
    case Job::camera:
      write_nv12(malvar(in), result);
      break;
    case Job::colour_chain:
      write_nv12(developed(in), result);
      break;
    case Job::directional:
    case Job::malvar:
    case Job::debayer_resize:
      cv::resize(malvar(in), out, out.size());
      break;
    case Job::bilinear:
      bilinear(in).copyTo(out);
      break;
    case Job::to_nv12:
      write_nv12(in, result);
      break;
    case Job::from_yuv:
      write_rgb(inputs[1], out);
      break;
    default:
      const Way way = opencv_ways(job).front();
      for (const Frame& input : inputs) way.run(input, result);
  }
  return result;
}

/// The share of samples that are more than `levels` apart.
double share_apart(const View& expected, const View& result, double levels) {
  double apart = 0;
  for (int plane = 0; plane < plane_count(expected.type.format); ++plane) {
    Mat distance;
    cv::absdiff(mat_of(expected, plane), mat_of(result, plane), distance);
    apart += cv::countNonZero(distance.reshape(1) > levels);
  }
  return apart / static_cast<double>(packed_bytes(expected.type));
}

}  // namespace

std::string against_opencv(const Case& job, const FramePair& inputs, const View& result) {
  const double share = share_apart(expected_result(job, inputs), result, job.tolerance.levels);
  if (share <= job.tolerance.share) return {};
  return fmt::format("{:.3g}% of samples are more than {} from OpenCV's", 100 * share, job.tolerance.levels);
}

std::string against_bytes(const View& expected, const View& result) {
  const double share = share_apart(expected, result, 0);
  return share == 0 ? "" : fmt::format("{:.3g}% of bytes differ from the CPU's", 100 * share);
}

std::string against_likeness(const View& expected, const View& result) {
  // A picture of which half is flat is at least this far off, in units of the true one's deviation.
  constexpr double most_error = 0.7;
  const std::vector<Mat> truths = channels_of(expected);
  const std::vector<Mat> channels = channels_of(result);
  for (std::size_t i = 0; i < truths.size(); ++i) {
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(truths[i], mean, deviation);
    const double error = cv::norm(truths[i], channels[i]) / std::sqrt(truths[i].total());
    if (error > most_error * deviation[0]) {
      return fmt::format("channel {} is off by {:.1f} levels, where it varies by {:.1f}", i, error, deviation[0]);
    }
  }
  return {};
}

}  // namespace framelane::bench
