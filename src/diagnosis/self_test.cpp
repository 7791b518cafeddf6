#include "diagnosis/self_test.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "diagnosis/call.hpp"
#include "io/source.hpp"

namespace framelane::diagnosis {
namespace {

struct Trial {
  Format input;
  const char* pipeline;
};

constexpr std::array trials{
    Trial{Format::bayer_rggb12p, "debayer | resize 500x300 | convert nv12"},
    Trial{Format::rgb24, "gray | diff | threshold otsu | open 3 | blobs"},
};

bool have_same_pixels(const View& a, const View& b) {
  for (int p = 0; p < plane_count(a.type.format); ++p) {
    const PlaneShape shape = plane_shape(a.type, p);
    const auto row = [p](const View& view, int y) { return view.planes[p].data + y * view.planes[p].stride; };
    for (int y = 0; y < shape.rows; ++y) {
      if (std::memcmp(row(a, y), row(b, y), shape.row_bytes) != 0) return false;
    }
  }
  return true;
}

bool have_same_blobs(Measurements& a, Measurements& b) { return std::ranges::equal(a.blobs(), b.blobs()); }

bool agrees(const Trial& trial, const PipelineOptions& options) {
  Pipeline tried(trial.pipeline, options);
  Pipeline plain(trial.pipeline, {.device = Device::cpu(), .threads = 1, .fuse = false});
  const auto scene = io::open_test_scene({.format = trial.input, .size = Size{644, 362}}, true);
  io::FramePool pool;
  for (int index = 0; index < 3; ++index) {
    const Frame frame = scene->next(pool).value().frame;
    Call actual(tried, frame, Memory::host, 0);
    Call expected(plain, frame, Memory::host, 0);
    actual.start(nullptr);
    expected.start(nullptr);
    if (!std::ranges::equal(actual.pictures(), expected.pictures(), have_same_pixels) ||
        !std::ranges::equal(actual.lists(), expected.lists(), have_same_blobs)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::vector<std::string> differing_pipelines(const PipelineOptions& options) {
  std::vector<std::string> differing;
  for (const Trial& trial : trials) {
    if (!agrees(trial, options)) differing.emplace_back(trial.pipeline);
  }
  return differing;
}

}  // namespace framelane::diagnosis
