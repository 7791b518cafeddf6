#pragma once

#include <array>
#include <opencv2/imgproc.hpp>
#include <string_view>

#include "framelane/error.hpp"
#include "framelane/pipeline.hpp"
#include "image/layout.hpp"
#include "support/devices.hpp"
#include "support/frames.hpp"
#include "support/opencv.hpp"

namespace framelane::test {

/// From one pixel to more than a warp's 256 columns. The widths agree modulo 8, so they share their GPU kernels.
inline constexpr std::array<Size, 5> odd_sizes{{{1, 1}, {1, 6}, {9, 1}, {17, 2}, {281, 37}}};
/// The same and some even widths.
inline constexpr std::array<Size, 8> all_sizes{{{1, 1}, {1, 6}, {9, 1}, {17, 2}, {281, 37}, {2, 2}, {42, 3}, {64, 48}}};

inline int peak_of(Format format) { return (1 << layout_of(format).bits) - 1; }

inline cv::Mat noise(Format format, Size size, std::uint32_t seed = 1) {
  return mat_of(random_frame({format, size}, seed));
}

inline cv::Mat as_double(const cv::Mat& mat, double factor = 1, double offset = 0) {
  cv::Mat result;
  mat.convertTo(result, CV_64F, factor, offset);
  return result;
}

inline cv::Mat clamped(const cv::Mat& mat, double peak) {
  cv::Mat result;
  cv::min(cv::Mat(cv::max(mat.reshape(1), 0)), peak, result);
  return result.reshape(mat.channels());
}

/// Noise with the soft edges of a photograph, over the whole range.
inline cv::Mat blobs(Format format, Size size, std::uint32_t seed = 1) {
  cv::Mat soft;
  cv::GaussianBlur(noise(format, size, seed), soft, {0, 0}, 1.5);
  soft.convertTo(soft, -1, 4, -1.5 * peak_of(format));
  cv::min(soft, cv::Scalar::all(peak_of(format)), soft);
  return soft;
}

/// The message with which a pipeline is refused for frames of this type, or nothing.
inline std::string refusal_of(std::string_view text, const FrameType& type, const Output& output = {}) {
  try {
    (void)Pipeline(text, {.outputs = {output}}).output_types(type);
  } catch (const UsageError& error) {
    return error.what();
  }
  return {};
}

/// What rounding an exact result may cost, with a little room for fixed-point weights.
inline constexpr double rounding = 0.51;

class StepTest : public OnEachDevice {
 protected:
  static Pipeline pipeline(std::string_view text, const Output& output = {}) {
    return Pipeline(text, {.device = device(), .threads = 2, .outputs = {output}});
  }

  static Frame run(std::string_view text, const View& input, const Output& output = {}) {
    return pipeline(text, output)(input);
  }

  static cv::Mat run(std::string_view text, const cv::Mat& input, Format format) {
    return mat_of(run(text, view_of(input, format)));
  }

  /// Compares the pipeline on noise of each size with what `oracle` makes of the same cv::Mat.
  template <class Oracle>
  static void expect_like(std::string_view text, Format format, std::span<const Size> sizes, double tolerance,
                          Oracle oracle) {
    Pipeline steps = pipeline(text);
    for (const Size size : sizes) {
      const cv::Mat input = noise(format, size);
      EXPECT_TRUE(same_pixels(mat_of(steps(view_of(input, format))), oracle(input), tolerance))
          << text << " on " << format << ' ' << size;
    }
  }
};

}  // namespace framelane::test
