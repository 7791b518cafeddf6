#pragma once

#include <opencv2/core.hpp>

#include "files/workspace.hpp"
#include "framelane/run.hpp"
#include "support/devices.hpp"
#include "support/opencv.hpp"

namespace framelane::test {

/// Reads files on each device.
class PictureTest : public OnEachDevice, public Workspace {
 protected:
  struct Frames {
    Report report;
    std::string bytes;
  };

  static Frames frames_of(const Input& input, const std::string& pipeline = "", const Selection& selection = {}) {
    Report report = run({input, pipeline, {{"frames.raw"}}, selection, device()});
    Frames frames{std::move(report), read("frames.raw")};
    std::filesystem::remove("frames.raw");
    return frames;
  }

  /// The first frame, which must come out as grey or packed RGB.
  static cv::Mat picture_of(const Input& input, const std::string& pipeline = "") {
    const Frames frames = frames_of(input, pipeline, {.frames = 1});
    return mat_of(View::of(frames.report.outputs.front().type, frames.bytes.data()));
  }
};

}  // namespace framelane::test
