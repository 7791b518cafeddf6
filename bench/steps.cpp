#include "steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

#include "pictures.hpp"
#include "props.hpp"

namespace framelane::bench {
namespace {

/// A few positions lie halfway between two 32nds of a pixel, and the peer's map may have the other.
constexpr double remapped_share = 0.001;
/// As the step's page says of words.
constexpr Tolerance weights_of_14_bits{4};

Case single(Job job, std::string pipeline, const FrameType& input, const FrameType& output, Tolerance tolerance) {
  return {job, std::move(pipeline), input, output, cpu_step, gpu_step, tolerance};
}

Case unwindowed(Job job, const FrameType& input) {
  const bool deep = counts_a_level(input.format) > 1;
  const auto makes = [&](Format format, std::string pipeline, Tolerance tolerance = exact) {
    return single(job, std::move(pipeline), input, {format, input.size}, tolerance);
  };
  const auto keeps = [&](std::string pipeline, Tolerance tolerance = exact) {
    return makes(input.format, std::move(pipeline), tolerance);
  };
  const auto level = [&](int of_bytes) { return of_bytes * counts_a_level(input.format); };
  const Format rgb = deep ? Format::rgb48le : Format::rgb24;
  switch (job) {
    case Job::gray:
      // OpenCV's weights have 14 or 15 bits.
      return makes(deep ? Format::gray16le : Format::gray, "gray", deep ? two_roundings : one_level);
    case Job::malvar:
    case Job::directional: {
      // Neither peer has either method. The second is only checked to be near the first: the tests hold it to its own.
      Case own = job == Job::malvar ? makes(rgb, "debayer") : makes(rgb, "debayer directional", {16, 0.03});
      own.on_cpu = {};
      if (job == Job::directional) own.on_gpu = {};
      return own;
    }
    case Job::bilinear:
      return makes(rgb, "debayer bilinear");
    case Job::threshold:
      return makes(deep ? Format::gray : input.format, fmt::format("threshold {}", level(edge_threshold)));
    case Job::otsu:
      return makes(Format::gray, "threshold otsu");
    case Job::diff:
      return keeps("diff");
    case Job::gamma:
      return keeps(fmt::format("gamma {}", display_gamma));
    case Job::matrix:
      return keeps(fmt::format("matrix {}", fmt::join(colour_matrix, ",")), deep ? weights_of_14_bits : one_level);
    case Job::defects:
      return keeps("defects 0");
    case Job::levels:
      return keeps(fmt::format("levels black={} white={}", level(black_level), level(white_level)), one_level);
    case Job::balance:
      return keeps(fmt::format("balance r={} b={}", balance_gains[0], balance_gains[2]), one_level);
    case Job::auto_balance:
      return keeps("balance auto", one_level);
    case Job::sharpen:
      return keeps("sharpen", one_level);
    case Job::canny:
      return makes(Format::gray, fmt::format("canny low={} high={}", canny_low, canny_high));
    case Job::sobel:
      return keeps("sobel");
    case Job::slope:
      return makes(input.format == rgb ? Format::rgbs16 : Format::grays16, "sobel axis=x");
    case Job::sobel_l2:
      return keeps("sobel size=5 norm=l2", one_level);
    case Job::invert:
      return keeps("invert");
    case Job::mask:
      return keeps(fmt::format("load {} | @zone; mask @zone", zone_file(input.size)));
    case Job::flip_across:
      return keeps("flip h");
    case Job::flip_down:
      return keeps("flip v");
    case Job::half_turn:
      return keeps("rotate 180");
    case Job::rotate:
      return single(job, "rotate 90", input, {input.format, {input.size.height, input.size.width}}, exact);
    case Job::undistort:
      return keeps("undistort " + lens_file(input.size), {1, remapped_share});
    case Job::tensor:
      return makes(
          Format::rgbpf32,
          fmt::format("tensor mean={} std={}", fmt::join(tensor_means, ","), fmt::join(tensor_deviations, ",")),
          {1e-5});
    default:
      throw std::logic_error("this job needs more than an input");
  }
}

Case windowed(Job job, const FrameType& input, int window) {
  const auto filter = [&](std::string_view name, Tolerance tolerance, std::string_view shape = "") {
    Case filtering = single(job, fmt::format("{} {}{}", name, window, shape), input, input, tolerance);
    filtering.window = window;
    return filtering;
  };
  switch (job) {
    case Job::erode:
      return filter("erode", exact);
    case Job::open:
      return filter("open", exact);
    case Job::dilate_ellipse:
      return filter("dilate", exact, " shape=ellipse");
    case Job::blur:
      // Past 7 pixels OpenCV rounds its weights to the samples' bits.
      return filter("blur", window > 7 ? two_roundings : one_level);
    case Job::box:
      return filter("box", one_level);
    case Job::median:
      return filter("median", exact);
    default:
      throw std::logic_error("this job has no window");
  }
}

}  // namespace

Case step(Job job, const FrameType& input, int window) {
  return window > 0 ? windowed(job, input, window) : unwindowed(job, input);
}

Case resized(Job job, const FrameType& input, Size to) {
  const auto sized = [&](std::string_view name, Tolerance tolerance, std::string_view method = "") {
    const std::string text =
        fmt::format("{} {}x{}{}{}", name, to.width, to.height, method.empty() ? "" : " method=", method);
    return single(job, text, input, {input.format, to}, tolerance);
  };
  switch (job) {
    case Job::crop:
      return sized("crop", exact);
    case Job::pad:
      return sized("pad", exact);
    case Job::nearest:
      // OpenCV 4.6 takes the other pixel where a centre falls between two.
      return sized("resize", {0, 0.01}, "nearest");
    case Job::resize_linear:
      return sized("resize", one_level, "linear");
    case Job::resize_area:
      return sized("resize", one_level, "area");
    case Job::cubic:
      return sized("resize", one_level, "cubic");
    case Job::lanczos:
      return sized("resize", one_level, "lanczos");
    default:
      throw std::logic_error("this job has no size");
  }
}

Case converted(const FrameType& input, Format to) {
  const auto conversion = [&](Job job, Tolerance tolerance, std::string_view options = "") {
    return single(job, fmt::format("convert {}{}", name(to), options), input, {to, input.size}, tolerance);
  };
  if (to == Format::nv12) return conversion(Job::to_nv12, two_roundings, " matrix=709");
  if (to == Format::gray12) return conversion(Job::unpack, exact);
  if (is_yuv(input.format)) return conversion(Job::from_yuv, two_roundings);
  const bool keeps_depth = counts_a_level(to) == counts_a_level(input.format);
  return conversion(keeps_depth ? Job::repack : Job::rescale, keeps_depth ? exact : one_level);
}

}  // namespace framelane::bench
