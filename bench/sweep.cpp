#include "sweep.hpp"

#include <algorithm>
#include <random>

#include "pictures.hpp"
#include "steps.hpp"

namespace framelane::bench {
namespace {

using enum Format;

constexpr std::array sizes{Size{320, 240}, Size{1001, 777}, Size{1920, 1080}, Size{3840, 2160}, Size{7680, 4320}};
constexpr std::array swept_formats{gray, gray16le, rgb24,   bgra,        rgb48le,     gray12p,
                                   nv12, yuv420p,  yuyv422, bayer_rggb8, bayer_rggb16};
constexpr int chain_count = 30;

Size scaled(Size size, int times, int over) { return {size.width * times / over, size.height * times / over}; }

/// The steps of one input, as far as OpenCV has something to check them with.
class Steps {
 public:
  explicit Steps(const FrameType& input) : input_(input) {
    const Format format = input.format;
    if (format == gray12p) {
      convert({gray12});
    } else if (is_yuv(format)) {
      convert({rgb24});
    } else if (format == bayer_rggb8 || format == bayer_rggb16) {
      add({Job::bilinear, Job::malvar});
      if (format == bayer_rggb8) add({Job::directional});
    } else {
      add_geometry();
      add_filters();
      add_tones();
    }
  }

  [[nodiscard]] std::vector<Case> all() && { return std::move(cases_); }

 private:
  void add(std::initializer_list<Job> jobs) {
    for (const Job job : jobs) cases_.push_back(step(job, input_));
  }

  void filter(Job job, std::initializer_list<int> windows) {
    for (const int window : windows) cases_.push_back(step(job, input_, window));
  }

  void resize(Job job, std::initializer_list<Size> results) {
    for (const Size to : results) {
      if (to.width <= sizes.back().width) cases_.push_back(resized(job, input_, to));
    }
  }

  void convert(std::initializer_list<Format> results) {
    for (const Format to : results) cases_.push_back(converted(input_, to));
  }

  [[nodiscard]] bool is_one_of(std::initializer_list<Format> some) const {
    return std::ranges::count(some, input_.format) > 0;
  }

  void add_geometry() {
    const Size smaller = scaled(input_.size, 2, 3);
    const Size larger = scaled(input_.size, 4, 3);
    resize(Job::nearest, {larger});
    resize(Job::resize_linear, {smaller, larger, scaled(input_.size, 2, 1)});
    resize(Job::resize_area, {scaled(input_.size, 1, 2), smaller, scaled(input_.size, 1, 9)});
    resize(Job::cubic, {larger});
    resize(Job::lanczos, {larger});
    resize(Job::crop, {smaller});
    resize(Job::pad, {larger});
    add({Job::flip_across, Job::flip_down, Job::half_turn, Job::rotate, Job::undistort});
  }

  void add_filters() {
    filter(Job::erode, {3, 21, 101});
    filter(Job::open, {5});
    filter(Job::dilate_ellipse, {9});
    filter(Job::blur, {3, 7, 21, 51});
    filter(Job::box, {3, 9, 101});
    filter(Job::median, {3, 5});
    if (input_.format == bgra) return;
    add({Job::sharpen, Job::defects, Job::sobel, Job::sobel_l2});
    if (!is_one_of({gray, rgb24})) return;
    filter(Job::median, {9, 31});
    add({Job::slope, Job::canny});
  }

  void add_tones() {
    if (!is_one_of({bgra})) add({Job::levels, Job::gamma, Job::invert, Job::diff, Job::mask});
    if (is_one_of({gray, gray16le})) add({Job::threshold, Job::otsu});
    if (is_one_of({rgb24, bgra, rgb48le})) add({Job::gray});
    if (is_one_of({rgb24, rgb48le})) add({Job::balance, Job::auto_balance, Job::matrix, Job::tensor});
    if (input_.format == gray) convert({rgb24, gray16le});
    if (input_.format == gray16le) convert({gray});
    if (input_.format == rgb24) convert({bgr24, rgb0, rgb48le});
    if (input_.format == rgb24 && input_.size.width % 2 + input_.size.height % 2 == 0) convert({nv12});
    if (is_one_of({bgra, rgb48le})) convert({rgb24});
  }

  const FrameType& input_;
  std::vector<Case> cases_;
};

/// OpenCV takes mosaics and subsampled chroma only at even sizes.
FrameType input_of(Format format, Size size) {
  if (is_yuv(format) || format == gray12p || format == bayer_rggb8 || format == bayer_rggb16) {
    size = {size.width + size.width % 2, size.height + size.height % 2};
  }
  return {format, size, {.matrix = Matrix::bt709}};
}

/// Whether it can stand anywhere in a chain, and give there what it gives alone.
bool is_link(const Case& job) {
  constexpr std::array loners{Job::mask, Job::diff, Job::repack, Job::rescale, Job::gray};
  return std::ranges::count(loners, job.job) == 0 && job.on_cpu.ratio > 0 &&
         (job.output.format == gray || job.output.format == rgb24) && job.output.size.width >= sizes.front().width / 2;
}

Case random_chain(std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const Format format = one_of(std::array{gray, gray, rgb24, rgb24, bayer_rggb8});
  const FrameType input = input_of(format, sizes.at(random() % (sizes.size() - 1)));
  Case chain{Job::chain, "", input, input, cpu_step, gpu_step};
  for (auto left = 2 + random() % 4; left > 0; --left) {
    std::vector<Case> choices = Steps(chain.output).all();
    std::erase_if(choices, [](const Case& job) { return !is_link(job); });
    const Case& link = chain.links.emplace_back(one_of(choices));
    chain.pipeline += (chain.pipeline.empty() ? "" : " | ") + link.pipeline;
    chain.output = link.output;
  }
  return chain;
}

}  // namespace

std::vector<Case> sweep() {
  std::vector<Case> all;
  for (const Size size : sizes) {
    for (const Format format : swept_formats) {
      std::ranges::move(Steps(input_of(format, size)).all(), std::back_inserter(all));
    }
  }
  for (int seed = 0; seed < chain_count; ++seed) all.push_back(random_chain(seed));
  return all;
}

}  // namespace framelane::bench
