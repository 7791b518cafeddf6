#include "cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace framelane::bench {
namespace {

constexpr Size hd{1280, 720};
constexpr Size full_hd{1920, 1080};
constexpr Size quad_hd{2560, 1440};
constexpr Size ultra_hd{3840, 2160};
/// Packed tightly, its rows start at every even address.
constexpr Size awkward{1918, 1078};

constexpr Bar neighbour{2};
constexpr Bar cpu_step{1 / 1.1, true};
constexpr Bar gpu_step{1, true};

constexpr Tolerance exact{};
constexpr Tolerance one_level{1};
constexpr Tolerance two_roundings{2};
/// A level's difference before a threshold flips the few pixels that lie on it.
constexpr Tolerance thresholded{0, 0.02};

std::string resize_to(Size size) { return fmt::format("resize {}x{}", size.width, size.height); }

Case camera(Size from, Size to, Bar on_cpu, Bar on_gpu) {
  const std::string pipeline = "debayer | " + resize_to(to) + " | convert nv12";
  return {Job::camera, pipeline, {Format::bayer_rggb8, from}, {Format::nv12, to}, on_cpu, on_gpu, two_roundings};
}

Case motion(Size size, Bar on_gpu) {
  const std::string pipeline = fmt::format("gray | diff | threshold {} | open 5 | close 5", motion_threshold);
  return {Job::motion, pipeline, {Format::rgb24, size}, {Format::gray, size}, {1.5}, on_gpu, thresholded, 5};
}

/// A step that keeps the size.
Case step(Job job, std::string pipeline, FrameType input, Format to, Tolerance tolerance, Bar on_gpu = gpu_step) {
  return {job, std::move(pipeline), input, {to, input.size}, cpu_step, on_gpu, tolerance};
}

Case with_cpu_bar(Bar bar, Case job) {
  job.on_cpu = bar;
  return job;
}

Case morphology(Job job, std::string_view name, int window, Size size, Bar on_gpu) {
  const auto pipeline = fmt::format("{} {}{}", name, window, job == Job::dilate_ellipse ? " shape=ellipse" : "");
  return {job, pipeline, {Format::gray, size}, {Format::gray, size}, cpu_step, on_gpu, exact, window};
}

Case sobel(Size size, Bar on_gpu) {
  return with_cpu_bar({2}, step(Job::sobel, "sobel", {Format::gray, size}, Format::gray, exact, on_gpu));
}

Case pad_rgb(Size size) { return step(Job::pad_rgb, "convert rgb0", {Format::rgb24, size}, Format::rgb0, exact, {2}); }

Case resize(Job job, Format format, Size to) {
  const std::string pipeline = resize_to(to) + (job == Job::resize_area ? " method=area" : " method=linear");
  return {job, pipeline, {format, full_hd}, {format, to}, cpu_step, gpu_step, one_level};
}

}  // namespace

std::vector<Case> cases() {
  constexpr FrameType gray{Format::gray, full_hd};
  constexpr FrameType rgb{Format::rgb24, full_hd};
  constexpr FrameType mosaic{Format::bayer_rggb8, full_hd};
  const std::string edges = fmt::format("{} | sobel | threshold {}", resize_to(hd), edge_threshold);
  const std::string gamma = fmt::format("gamma {}", display_gamma);
  return {
      camera(full_hd, ultra_hd, {3}, {4}),
      motion(full_hd, {4}),
      motion(ultra_hd, {3.5}),
      morphology(Job::erode, "erode", 21, full_hd, {7}),
      morphology(Job::erode, "erode", 21, ultra_hd, {7}),
      sobel({1820, 2570}, {4.5}),
      sobel(ultra_hd, {4.5}),
      pad_rgb(full_hd),
      pad_rgb(ultra_hd),

      morphology(Job::open, "open", 7, full_hd, neighbour),
      morphology(Job::dilate_ellipse, "dilate", 15, full_hd, neighbour),
      {Job::debayer_resize,
       "debayer | " + resize_to(quad_hd),
       mosaic,
       {Format::rgb24, quad_hd},
       {},
       neighbour,
       one_level},
      {Job::edges, edges, gray, {Format::gray, hd}, {}, neighbour, thresholded},

      step(Job::gray, "gray", rgb, Format::gray, one_level),
      // OpenCV has no Malvar, and its bilinear is a quarter of the arithmetic.
      with_cpu_bar({}, step(Job::malvar, "debayer", mosaic, Format::rgb24, exact)),
      step(Job::bilinear, "debayer bilinear", mosaic, Format::rgb24, exact),
      resize(Job::resize_area, Format::gray, hd),
      resize(Job::resize_area, Format::rgb24, {640, 360}),
      resize(Job::resize_linear, Format::rgb24, hd),
      resize(Job::resize_linear, Format::gray, quad_hd),
      resize(Job::resize_linear, Format::rgb24, ultra_hd),
      step(Job::to_nv12, "convert nv12", rgb, Format::nv12, two_roundings),
      step(Job::from_nv12, "convert rgb24", {Format::nv12, full_hd}, Format::rgb24, two_roundings),
      step(Job::otsu, "threshold otsu", gray, Format::gray, exact),
      step(Job::gamma, gamma, gray, Format::gray, exact),
      step(Job::gamma, gamma, rgb, Format::rgb24, exact),
      step(Job::matrix, fmt::format("matrix {}", fmt::join(colour_matrix, ",")), rgb, Format::rgb24, one_level),

      camera(awkward, {2 * awkward.width, 2 * awkward.height}, {3}, neighbour),
      camera(awkward, ultra_hd, {}, neighbour),
      motion(awkward, neighbour),
      morphology(Job::erode, "erode", 21, awkward, neighbour),
      sobel(awkward, neighbour),
      pad_rgb(awkward),
  };
}

std::string label(const Case& job) {
  const std::string pipeline = job.job == Job::matrix ? "matrix" : job.pipeline;
  return fmt::format("{}x{} {}: {}", job.input.size.width, job.input.size.height, name(job.input.format), pipeline);
}

}  // namespace framelane::bench
