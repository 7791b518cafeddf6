#include "cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "props.hpp"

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
/// The peer's map is in floats, so a few positions round to the next 32nd of a pixel.
constexpr Tolerance remapped{1, 0.001};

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
  const std::string pipeline = resize_to(to) + (job == Job::resize_area ? " method=area"
                                                : job == Job::cubic     ? " method=cubic"
                                                : job == Job::lanczos   ? " method=lanczos"
                                                                        : " method=linear");
  return {job, pipeline, {format, full_hd}, {format, to}, cpu_step, gpu_step, one_level};
}

Case filter(Job job, std::string_view name, int window, Format format, Tolerance tolerance) {
  return {
      job,   fmt::format("{} {}", name, window), {format, full_hd}, {format, full_hd}, cpu_step, gpu_step, tolerance,
      window};
}

Case moved(Job job, std::string pipeline, Format format, Size to = full_hd) {
  return {job, std::move(pipeline), {format, full_hd}, {format, to}, cpu_step, gpu_step, exact};
}

std::string balance() { return fmt::format("balance r={} b={}", balance_gains[0], balance_gains[2]); }

Case colour_chain() {
  const std::string pipeline =
      fmt::format("levels black={} | debayer | {} | matrix {} | gamma srgb | {} | convert nv12", black_of_12_bits,
                  balance(), fmt::join(colour_matrix, ","), resize_to(ultra_hd));
  return {Job::colour_chain, pipeline, {Format::bayer_rggb12p, full_hd}, {Format::nv12, ultra_hd}, {}, {3},
          two_roundings};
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

      colour_chain(),
      step(Job::unpack, "convert gray12", {Format::gray12p, full_hd}, Format::gray12, exact),
      // Neither peer has such a method, and it is only checked to be near Malvar's. The tests hold it to its own.
      with_cpu_bar({}, step(Job::directional, "debayer directional", mosaic, Format::rgb24, {16, 0.03}, {})),
      step(Job::defects, "defects 0", gray, Format::gray, exact),
      step(Job::levels, fmt::format("levels black={} white={}", black_level, white_level), gray, Format::gray,
           one_level),
      step(Job::balance, balance(), rgb, Format::rgb24, one_level),
      step(Job::auto_balance, "balance auto", rgb, Format::rgb24, one_level),
      step(Job::sharpen, "sharpen", gray, Format::gray, one_level),
      filter(Job::blur, "blur", 3, Format::gray, one_level),
      filter(Job::blur, "blur", 5, Format::gray, one_level),
      filter(Job::blur, "blur", 5, Format::rgb24, one_level),
      // OpenCV's own weights for bytes have only 8 bits.
      filter(Job::blur, "blur", 15, Format::gray, two_roundings),
      filter(Job::blur, "blur", 31, Format::gray, two_roundings),
      filter(Job::box, "box", 5, Format::gray, one_level),
      filter(Job::box, "box", 31, Format::gray, one_level),
      filter(Job::median, "median", 3, Format::gray, exact),
      filter(Job::median, "median", 5, Format::gray, exact),
      filter(Job::median, "median", 9, Format::gray, exact),
      step(Job::canny, fmt::format("canny low={} high={}", canny_low, canny_high), gray, Format::gray, exact),
      step(Job::slope, "sobel axis=x", gray, Format::grays16, exact),
      step(Job::sobel_l2, "sobel size=5 norm=l2", gray, Format::gray, one_level),
      step(Job::invert, "invert", gray, Format::gray, exact),
      step(Job::invert, "invert", rgb, Format::rgb24, exact),
      step(Job::mask, fmt::format("load {} | @zone; mask @zone", zone_file), gray, Format::gray, exact),
      resize(Job::cubic, Format::gray, quad_hd),
      resize(Job::cubic, Format::rgb24, quad_hd),
      resize(Job::lanczos, Format::gray, quad_hd),
      moved(Job::pad, "pad 1920x1920", Format::rgb24, {1920, 1920}),
      moved(Job::flip_across, "flip h", Format::gray),
      moved(Job::flip_across, "flip h", Format::rgb24),
      moved(Job::flip_down, "flip v", Format::rgb24),
      moved(Job::rotate, "rotate 90", Format::gray, {1080, 1920}),
      moved(Job::rotate, "rotate 90", Format::rgb24, {1080, 1920}),
      step(Job::undistort, fmt::format("undistort {}", lens_file), gray, Format::gray, remapped),
      step(Job::undistort, fmt::format("undistort {}", lens_file), rgb, Format::rgb24, remapped),
      step(Job::tensor,
           fmt::format("tensor mean={} std={}", fmt::join(tensor_means, ","), fmt::join(tensor_deviations, ",")), rgb,
           Format::rgbpf32, {1e-5}),

      camera(awkward, {2 * awkward.width, 2 * awkward.height}, {3}, neighbour),
      camera(awkward, ultra_hd, {}, neighbour),
      motion(awkward, neighbour),
      morphology(Job::erode, "erode", 21, awkward, neighbour),
      sobel(awkward, neighbour),
      pad_rgb(awkward),
  };
}

std::string label(const Case& job) {
  const std::string pipeline = job.job == Job::matrix         ? "matrix"
                               : job.job == Job::tensor       ? "tensor"
                               : job.job == Job::colour_chain ? "colour chain to 4K nv12"
                                                              : job.pipeline;
  return fmt::format("{}x{} {}: {}", job.input.size.width, job.input.size.height, name(job.input.format), pipeline);
}

}  // namespace framelane::bench
