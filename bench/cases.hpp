#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "framelane/format.hpp"

namespace framelane::bench {

/// What a case does, for the peers and the check, which cannot read a pipeline.
enum class Job : std::uint8_t {
  camera,
  motion,
  erode,
  open,
  dilate_ellipse,
  sobel,
  repack,
  rescale,
  debayer_resize,
  edges,
  gray,
  malvar,
  bilinear,
  nearest,
  resize_linear,
  resize_area,
  to_nv12,
  from_yuv,
  threshold,
  otsu,
  gamma,
  matrix,
  chain,
  // The peers of the rest are in the files that end in _steps.cpp.
  colour_chain,
  unpack,
  directional,
  defects,
  levels,
  balance,
  auto_balance,
  sharpen,
  blur,
  box,
  median,
  canny,
  invert,
  diff,
  mask,
  slope,
  sobel_l2,
  cubic,
  lanczos,
  crop,
  pad,
  flip_across,
  flip_down,
  half_turn,
  rotate,
  undistort,
  tensor,
};

/// How many times as fast as the peer a case should be.
struct Bar {
  /// Zero where there is no bar.
  double ratio = 0;
  /// Whether coming near the floor meets it too.
  bool or_near_floor = false;
};

/// How far the result may be from OpenCV's: by more than `levels` in no more than `share` of its samples.
struct Tolerance {
  double levels = 0;
  double share = 0;
};

struct Case {
  Job job = Job::gray;
  std::string pipeline;
  FrameType input;
  FrameType output;
  Bar on_cpu{};
  Bar on_gpu{};
  Tolerance tolerance{};
  /// The width of a filter.
  int window = 0;
  /// The steps of a chain, which the peer runs one by one.
  std::vector<Case> links{};
};

constexpr int motion_threshold = 25;
constexpr int edge_threshold = 60;
constexpr double display_gamma = 2.2;
constexpr std::array<float, 9> colour_matrix{1.6F, -0.4F, -0.2F, -0.3F, 1.5F, -0.2F, -0.1F, -0.5F, 1.6F};

constexpr int black_of_12_bits = 256;
constexpr int black_level = 16;
constexpr int white_level = 235;
constexpr std::array<float, 3> balance_gains{1.8F, 1, 1.5F};
constexpr int canny_low = 50;
constexpr int canny_high = 150;
constexpr std::array<float, 3> tensor_means{0.485F, 0.456F, 0.406F};
constexpr std::array<float, 3> tensor_deviations{0.229F, 0.224F, 0.225F};

/// From RGB to limited-range BT.709, with the offsets in the last column.
inline constexpr float rgb_to_yuv[3][4] = {{0.182586F, 0.614231F, 0.062007F, 16},
                                           {-0.100644F, -0.338572F, 0.439216F, 128},
                                           {0.439216F, -0.398942F, -0.040274F, 128}};

/// Those that the manual's tables show.
[[nodiscard]] std::vector<Case> cases();

/// The pipeline and its input, as a table shows it and a filter matches it.
[[nodiscard]] std::string label(const Case& job);

}  // namespace framelane::bench
