#include "analysis.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <opencv2/imgproc.hpp>
#include <opencv2/video.hpp>

#include "framelane/error.hpp"
#include "timing.hpp"

namespace framelane::bench {
namespace {

constexpr int sets = 32;

/// Does a frame as OpenCV would, and returns how many things it found.
using Peer = std::function<std::size_t(const cv::Mat& rgb)>;

/// With one pyramid a frame, and a backward check as shallow as framelane's. The corners stand for its refills.
Peer opencv_tracking() {
  return [gray = cv::Mat(), before = std::vector<cv::Mat>(), now = std::vector<cv::Mat>(),
          corners = std::vector<cv::Point2f>()](const cv::Mat& rgb) mutable {
    const cv::Size window(16, 16);
    const cv::TermCriteria enough(cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 10, 0.016);
    cv::cvtColor(rgb, gray, cv::COLOR_RGB2GRAY);
    std::swap(before, now);
    cv::buildOpticalFlowPyramid(gray, now, window, 4);
    if (!corners.empty()) {
      std::vector<cv::Point2f> moved;
      std::vector<std::uint8_t> found;
      cv::calcOpticalFlowPyrLK(before, now, corners, moved, found, cv::noArray(), window, 4, enough);
      cv::calcOpticalFlowPyrLK(now, before, moved, corners, found, cv::noArray(), window, 1, enough,
                               cv::OPTFLOW_USE_INITIAL_FLOW);
    }
    cv::goodFeaturesToTrack(gray, corners, 1000, 0.01, 10);
    return corners.size();
  };
}

Peer opencv_corners() {
  return [gray = cv::Mat(), corners = std::vector<cv::Point2f>()](const cv::Mat& rgb) mutable {
    cv::cvtColor(rgb, gray, cv::COLOR_RGB2GRAY);
    cv::goodFeaturesToTrack(gray, corners, 1000, 0.01, 10);
    return corners.size();
  };
}

/// `find` makes the mask.
Peer opencv_blobs(std::function<void(const cv::Mat& rgb, cv::Mat& mask)> find) {
  return [find = std::move(find), mask = cv::Mat(), labels = cv::Mat(), stats = cv::Mat(),
          centroids = cv::Mat()](const cv::Mat& rgb) mutable {
    find(rgb, mask);
    return static_cast<std::size_t>(cv::connectedComponentsWithStats(mask, labels, stats, centroids) - 1);
  };
}

Peer opencv_motion_blobs() {
  return opencv_blobs([gray = cv::Mat(), before = cv::Mat()](const cv::Mat& rgb, cv::Mat& mask) mutable {
    std::swap(gray, before);
    cv::cvtColor(rgb, gray, cv::COLOR_RGB2GRAY);
    cv::absdiff(gray, before.empty() ? gray : before, mask);
    cv::threshold(mask, mask, 25, 255, cv::THRESH_BINARY);
    for (const int step : {cv::MORPH_OPEN, cv::MORPH_CLOSE})
      cv::morphologyEx(mask, mask, step, cv::Mat::ones(5, 5, CV_8U));
  });
}

Peer opencv_bright_blobs() {
  return opencv_blobs([](const cv::Mat& rgb, cv::Mat& mask) {
    cv::cvtColor(rgb, mask, cv::COLOR_RGB2GRAY);
    cv::threshold(mask, mask, 100, 255, cv::THRESH_BINARY);
  });
}

struct AnalysisCase {
  Size size;
  const char* pipeline;
  Peer (*peer)();
  /// For a call and its wait on a GPU.
  double most_us = 0;

  [[nodiscard]] FrameType input() const { return {Format::rgb24, size}; }
  [[nodiscard]] std::string label() const { return fmt::format("{}: {}", name(input()), pipeline); }
};

constexpr const char* motion_blobs = "gray | diff | threshold 25 | open 5 | close 5 | blobs";
const std::array<AnalysisCase, 8> analysis_cases{{
    {{1920, 1080}, "corners max=1000 | track", opencv_tracking, 250},
    {{1920, 1080}, motion_blobs, opencv_motion_blobs, 100},
    {{1920, 1080}, "corners max=1000", opencv_corners},
    {{1920, 1080}, "gray | threshold 100 | blobs", opencv_bright_blobs},
    {{641, 479}, "corners max=1000 | track", opencv_tracking},
    {{641, 479}, motion_blobs, opencv_motion_blobs},
    {{3840, 2160}, "corners max=1000 | track", opencv_tracking},
    {{3840, 2160}, motion_blobs, opencv_motion_blobs},
}};

bool is_same(Measurements& a, Measurements& b) {
  if (a.kind() == ValueKind::blobs) return std::ranges::equal(a.blobs(), b.blobs());
  if (a.kind() == ValueKind::corners) return std::ranges::equal(a.corners(), b.corners());
  return std::ranges::equal(a.tracks(), b.tracks()) && a.motion() == b.motion();
}

/// Whether its first frames give what one CPU thread does, unfused.
bool is_right(Pipeline& pipeline, const std::vector<View>& inputs, const FramePair& frames, Stream stream) {
  Pipeline plain(pipeline.text(), {.device = Device::cpu(), .threads = 1, .fuse = false});
  Measurements found;
  Measurements expected;
  bool right = true;
  for (int frame = 0; frame < 4; ++frame) {
    pipeline.run(inputs[frame], found, stream);
    plain.run(frames[frame % 2], expected);
    right = right && is_same(found, expected);
  }
  return right;
}

}  // namespace

bool names_analysis(const std::string& filter) {
  return std::ranges::any_of(analysis_cases,
                             [&](const AnalysisCase& job) { return job.label().find(filter) != std::string::npos; });
}

bool compare_analysis(const Rig& rig, const Scene& scene, const std::string& filter) {
  constexpr const char* columns = "{:<71} {:>9} {:>9} {:>6} {:<13} {:>7} {:>15}  {}\n";
  if (!names_analysis(filter)) return true;
  fmt::print("\nTo a list on the host. {}. Microseconds for a call and its wait.\n",
             rig.is_gpu() ? "From the GPU's memory" : rig.description());
  fmt::print(columns, "case", "framelane", "peer", "ratio", "bar", "kernels", "found", "check");
  bool passed = true;
  for (const AnalysisCase& job : analysis_cases) {
    if (job.label().find(filter) == std::string::npos) continue;
    const FramePair frames = scene.frames(job.input());
    std::vector<std::shared_ptr<std::uint8_t>> memory;
    const std::vector<View> inputs = rotating_inputs(rig, frames, sets, memory);
    Pipeline pipeline(job.pipeline, rig.options());
    bool right = is_right(pipeline, inputs, frames, rig.stream());

    const int calls = rig.is_gpu() ? 256 : 16;
    Measurements found;
    std::size_t count = 0;
    const double ours = median_us(calls, [&](int call) {
      pipeline.run(inputs[call % sets], found, rig.stream());
      count = found.count();
    });
    if (rig.is_gpu()) {
      const std::string bar =
          job.most_us > 0 ? fmt::format("{:.0f} us {}", job.most_us, ours < job.most_us ? "met" : "MISSED") : "";
      fmt::print(columns, job.label(), fmt::format("{:.1f}", ours), "", "", bar, pipeline.kernel_count(job.input()),
                 count, right ? "ok" : "FAILED");
    } else {
      const Peer peer = job.peer();
      std::size_t peer_count = 0;
      const double theirs = median_us(calls, [&](int call) { peer_count = peer(mat_of(inputs[call % sets])); });
      // Grey may differ by a level, and tracks are not replaced as corners are.
      right = right && std::abs(static_cast<double>(count) - static_cast<double>(peer_count)) <=
                           0.1 * static_cast<double>(peer_count) + 2;
      fmt::print(columns, job.label(), fmt::format("{:.0f}", ours), fmt::format("{:.0f}", theirs),
                 fmt::format("{:.2f}", theirs / ours), theirs >= ours ? "1x met" : "1x MISSED", "",
                 fmt::format("{} / {}", count, peer_count), right ? "ok" : "FAILED");
    }
    if (std::fflush(stdout) != 0) throw Error("cannot write the table");
    passed = passed && right;
  }
  return passed;
}

}  // namespace framelane::bench
