#include "jpeg/sweep.hpp"

#include <fmt/format.h>

#include <array>
#include <random>

#include "support/opencv.hpp"

namespace framelane::test {
namespace {

/// The same grey everywhere would hide a block in the wrong place.
Frame smooth_frame(const FrameType& type) {
  const std::string text =
      fmt::format("resize {}x{} | convert {}", type.size.width, type.size.height, name(type.format));
  const Frame frame =
      Pipeline(text)(random_frame({Format::rgb24, {type.size.width / 40 + 2, type.size.height / 40 + 2}}));
  View view = frame;
  view.type = type;
  return {view, std::make_shared<Frame>(frame)};
}

/// The longest codes that there are, where the format has 8 bits.
Frame extreme_frame(const FrameType& type) {
  Frame frame = random_frame(type, 2);
  for (int plane = 0; plane < plane_count(type.format); ++plane) {
    const PlaneShape shape = plane_shape(type, plane);
    const PlaneView& rows = frame.view().planes[plane];
    cv::Mat bytes(shape.rows, static_cast<int>(shape.row_bytes), CV_8U, rows.data, rows.stride);
    cv::Mat(bytes > 127).copyTo(bytes);
  }
  return frame;
}

}  // namespace

Job random_jpeg_job(std::uint32_t seed) {
  using enum Format;
  std::mt19937 random(seed);
  const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
  const auto one_of = [&](const auto& values) { return values[below(values.size())]; };
  const auto side = [&](int most) {
    return below(4) == 0 ? 1 + below(20) : below(3) == 0 ? 16 * (1 + below(most / 16)) : 1 + below(most);
  };
  Job job;
  job.input.format = one_of(std::array{gray, gray, rgb24, rgb24, bgr0, gbrp, nv12, nv12, yuv420p, yuv422p, yuv444p,
                                       yuyv422, rgb48le, gray16le, bayer_grbg8});
  job.input.size = {side(700), side(100)};
  job.input.colour = {one_of(std::array{Matrix::bt601, Matrix::bt709}),
                      one_of(std::array{Range::limited, Range::full})};
  job.text = one_of(std::array{"", "", "", "gamma 1.5 | ", "sobel | "});
  job.text += fmt::format("jpeg quality={}", one_of(std::array{1, 100, 100, 1 + below(100), 1 + below(100)}));
  job.text += fmt::format(" sampling={}", one_of(std::array{420, 420, 422, 444}));
  job.outputs = PipelineOptions{}.outputs;
  if (below(2) == 0) job.input_placement = {below(18), below(18), below(4) == 0};
  return job;
}

void expect_the_cpus_jpeg(const Job& job, const std::function<Bytes(const View& input)>& encode) {
  Pipeline on_cpu(job.text, {.device = Device::cpu()});
  const Format format = on_cpu.output_types(job.input).front().format;
  const bool full_chroma = format == Format::gray || format == Format::yuv444p;
  Jpeg expected;
  int kind = 0;
  for (const Frame& frame : {random_frame(job.input), extreme_frame(job.input), smooth_frame(job.input)}) {
    SCOPED_TRACE(testing::Message() << job << ", picture " << kind++);
    const GuardedFrame input(frame.view(), job.input_placement);
    on_cpu.run(input.view(), expected);
    const Bytes file = encode(input.view());
    EXPECT_TRUE(same_levels(file, expected.bytes(), full_chroma));
    // With steps of 1 the edges show too, however they were filled.
    const cv::Mat picture = decoded_jpeg(file);
    if (job.text.find("quality=100") != std::string::npos) {
      EXPECT_TRUE(same_pixels(picture, decoded_jpeg(expected.bytes()), 6));
    }
  }
}

}  // namespace framelane::test
