#include "cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include "steps.hpp"

namespace framelane::bench {
namespace {

constexpr Size hd{1280, 720};
constexpr Size full_hd{1920, 1080};
constexpr Size quad_hd{2560, 1440};
constexpr Size ultra_hd{3840, 2160};
/// Packed tightly, its rows start at every even address.
constexpr Size awkward{1918, 1078};

constexpr Bar neighbour{2};

std::string resize_to(Size size) { return fmt::format("resize {}x{}", size.width, size.height); }

Case camera(Size from, Size to, Bar on_cpu, Bar on_gpu) {
  const std::string pipeline = "debayer | " + resize_to(to) + " | convert nv12";
  return {Job::camera, pipeline, {Format::bayer_rggb8, from}, {Format::nv12, to}, on_cpu, on_gpu, two_roundings};
}

Case motion(Size size, Bar on_gpu) {
  const std::string pipeline = fmt::format("gray | diff | threshold {} | open 5 | close 5", motion_threshold);
  return {Job::motion, pipeline, {Format::rgb24, size}, {Format::gray, size}, {1.5}, on_gpu, thresholded, 5};
}

Case with_bars(Case job, Bar on_gpu, Bar on_cpu = cpu_step) {
  job.on_gpu = on_gpu;
  job.on_cpu = on_cpu;
  return job;
}

Case morphology(Job job, int window, Size size, Bar on_gpu) {
  return with_bars(step(job, {Format::gray, size}, window), on_gpu);
}

Case sobel(Size size, Bar on_gpu) { return with_bars(step(Job::sobel, {Format::gray, size}), on_gpu, {2}); }

Case pad_rgb(Size size) { return with_bars(converted({Format::rgb24, size}, Format::rgb0), {2}); }

Case colour_chain() {
  constexpr FrameType rgb{Format::rgb24, full_hd};
  const std::string pipeline =
      fmt::format("levels black={} | debayer | {} | {} | gamma srgb | {} | convert nv12", black_of_12_bits,
                  step(Job::balance, rgb).pipeline, step(Job::matrix, rgb).pipeline, resize_to(ultra_hd));
  return {Job::colour_chain, pipeline, {Format::bayer_rggb12p, full_hd}, {Format::nv12, ultra_hd}, {}, {3},
          two_roundings};
}

}  // namespace

std::vector<Case> cases() {
  constexpr FrameType gray{Format::gray, full_hd};
  constexpr FrameType rgb{Format::rgb24, full_hd};
  constexpr FrameType mosaic{Format::bayer_rggb8, full_hd};
  const std::string edges = fmt::format("{} | sobel | threshold {}", resize_to(hd), edge_threshold);
  return {
      camera(full_hd, ultra_hd, {3}, {4}),
      motion(full_hd, {4}),
      motion(ultra_hd, {3.5}),
      morphology(Job::erode, 21, full_hd, {7}),
      morphology(Job::erode, 21, ultra_hd, {7}),
      sobel({1820, 2570}, {4.5}),
      sobel(ultra_hd, {4.5}),
      pad_rgb(full_hd),
      pad_rgb(ultra_hd),

      morphology(Job::open, 7, full_hd, neighbour),
      morphology(Job::dilate_ellipse, 15, full_hd, neighbour),
      {Job::debayer_resize,
       "debayer | " + resize_to(quad_hd),
       mosaic,
       {Format::rgb24, quad_hd},
       {},
       neighbour,
       one_level},
      {Job::edges, edges, gray, {Format::gray, hd}, {}, neighbour, thresholded},

      step(Job::gray, rgb),
      step(Job::malvar, mosaic),
      step(Job::bilinear, mosaic),
      resized(Job::resize_area, gray, hd),
      resized(Job::resize_area, rgb, {640, 360}),
      resized(Job::resize_linear, rgb, hd),
      resized(Job::resize_linear, gray, quad_hd),
      resized(Job::resize_linear, rgb, ultra_hd),
      converted(rgb, Format::nv12),
      converted({Format::nv12, full_hd}, Format::rgb24),
      step(Job::otsu, gray),
      step(Job::gamma, gray),
      step(Job::gamma, rgb),
      step(Job::matrix, rgb),

      colour_chain(),
      converted({Format::gray12p, full_hd}, Format::gray12),
      step(Job::directional, mosaic),
      step(Job::defects, gray),
      step(Job::levels, gray),
      step(Job::balance, rgb),
      step(Job::auto_balance, rgb),
      step(Job::sharpen, gray),
      step(Job::blur, gray, 3),
      step(Job::blur, gray, 5),
      step(Job::blur, rgb, 5),
      step(Job::blur, gray, 15),
      step(Job::blur, gray, 31),
      step(Job::box, gray, 5),
      step(Job::box, gray, 31),
      step(Job::median, gray, 3),
      step(Job::median, gray, 5),
      step(Job::median, gray, 9),
      step(Job::canny, gray),
      step(Job::slope, gray),
      step(Job::sobel_l2, gray),
      step(Job::invert, gray),
      step(Job::invert, rgb),
      step(Job::mask, gray),
      resized(Job::cubic, gray, quad_hd),
      resized(Job::cubic, rgb, quad_hd),
      resized(Job::lanczos, gray, quad_hd),
      resized(Job::pad, rgb, {1920, 1920}),
      step(Job::flip_across, gray),
      step(Job::flip_across, rgb),
      step(Job::flip_down, rgb),
      step(Job::rotate, gray),
      step(Job::rotate, rgb),
      step(Job::undistort, gray),
      step(Job::undistort, rgb),
      step(Job::tensor, rgb),

      camera(awkward, {2 * awkward.width, 2 * awkward.height}, {3}, neighbour),
      camera(awkward, ultra_hd, {}, neighbour),
      motion(awkward, neighbour),
      morphology(Job::erode, 21, awkward, neighbour),
      sobel(awkward, neighbour),
      pad_rgb(awkward),
  };
}

std::string label(const Case& job) {
  static const std::regex lists_of_numbers(" [^ ]*,[^ ]*");
  return fmt::format("{}: {}", name(job.input),
                     job.job == Job::colour_chain ? "colour chain to 4K nv12"
                                                  : std::regex_replace(job.pipeline, lists_of_numbers, ""));
}

}  // namespace framelane::bench
