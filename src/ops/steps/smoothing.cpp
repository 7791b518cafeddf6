#include <array>
#include <cmath>
#include <numeric>

#include "ops/arithmetic.hpp"
#include "ops/filter.hpp"
#include "ops/weighting.hpp"

namespace framelane::ops {
namespace {

using graph::Stencil;
using Weights = std::vector<double>;

/// How far, in counts, rounding the weights of one axis may move a result.
constexpr double most_weight_error = 0.25;
/// Past this a mean of bytes is quicker as plain sums.
constexpr int most_weighted_box = 2 * kernels::most_smoothing_radius + 1;

/// OpenCV's, which without a sigma has fixed weights for the smallest sizes.
Weights gaussian(int size, std::optional<double> given) {
  static const std::array<Weights, 5> fixed{
      {{1}, {1, 2, 1}, {1, 4, 6, 4, 1}, {2, 7, 14, 18, 14, 7, 2}, {4, 13, 30, 51, 60, 51, 30, 13, 4}}};
  const int radius = size / 2;
  if (!given && radius < std::ssize(fixed)) return fixed[radius];
  const double sigma = given.value_or(0.3 * (radius - 1) + 0.8);
  Weights weights;
  for (int x = -radius; x <= radius; ++x) weights.push_back(std::exp(-x * x / (2 * sigma * sigma)));
  return weights;
}

template <template <int> class Op, int Radius = 1>
Stencil stencil_for(std::span<const int> by_distance) {
  if constexpr (Radius < kernels::most_smoothing_radius) {
    if (by_distance.size() > Radius + 1) return stencil_for<Op, Radius + 1>(by_distance);
  }
  typename Op<Radius>::Params params{};
  std::ranges::copy(by_distance, params.by_distance);
  return Stencil::of<Op<Radius>>(params);
}

/// The weights from the middle outwards, if a stencil can take them along an axis of `extent` pixels.
std::optional<std::vector<int>> stencil_weights(const Weights& weights, int extent, int peak) {
  const auto radius = static_cast<int>(weights.size() / 2);
  if (weights.size() % 2 == 0 || radius > kernels::most_smoothing_radius || radius >= extent) return std::nullopt;
  constexpr int whole = 1 << kernels::SmoothAcross<1>::weight_bits;
  const double scale = whole / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<int> by_distance{whole};
  double error = 0;
  for (int distance = 1; distance <= radius; ++distance) {
    const double exact = weights[radius + distance] * scale;
    by_distance.push_back(static_cast<int>(std::lround(exact)));
    by_distance[0] -= 2 * by_distance.back();
    error += 2 * std::abs(by_distance.back() - exact);
  }
  error += std::abs(by_distance[0] - weights[radius] * scale);
  return error / 2 / whole * peak <= most_weight_error ? std::optional(by_distance) : std::nullopt;
}

Weighting weighting_of(const Weights& weights, int extent) {
  const auto before = static_cast<int>(weights.size() / 2);
  return {extent,
          extent,
          static_cast<int>(weights.size()),
          graph::Border::mirror,
          [before](int output) { return output - before; },
          [weights, before](int output, int input) { return weights[input - output + before]; }};
}

graph::Gather gather_for(const Weights& across, const Weights& down, const Picture& picture) {
  const Weighting x = weighting_of(across, picture.size.width);
  const Weighting y = weighting_of(down, picture.size.height);
  return gather_of([&](int bits) { return taps_of(x, bits); }, [&](int bits) { return taps_of(y, bits); },
                   std::max(x.taps(), y.taps()), picture.depth());
}

/// Grey or RGB through a separable filter with a mirrored border. Stencils are quicker, and gathers take any weights.
Picture smoothed(Builder& builder, Picture picture, const Weights& across, const Weights& down) {
  const auto x = stencil_weights(across, picture.size.width, picture.peak());
  const auto y = stencil_weights(down, picture.size.height, picture.peak());
  std::vector<std::pair<graph::Stage::Work, Depth>> stages;
  if (x && y) {
    stages = {{stencil_for<kernels::SmoothAcross>(*x), Depth::word},
              {stencil_for<kernels::SmoothDown>(*y), picture.depth()}};
  } else {
    stages = {{gather_for({1}, down, picture), picture.depth()}, {gather_for(across, {1}, picture), picture.depth()}};
  }
  picture.planes = each_plane(picture.planes, [&](PlaneId plane) {
    if (builder.constant(plane)) return plane;
    for (const auto& [work, depth] : stages) plane = builder.make(work, {plane}, {picture.size, depth});
    return plane;
  });
  return picture;
}

Picture blurred(const Call& call, const Picture& picture) {
  const Size size = call.arguments.get<Size>("size");
  const std::optional<double> sigma = call.arguments.find<double>("sigma");
  return smoothed(call.builder, picture, gaussian(size.width, sigma), gaussian(size.height, sigma));
}

Picture blur(const Call& call) { return blurred(call, as_gray_or_rgb(call.builder, call.input)); }

Picture box(const Call& call) {
  Builder& builder = call.builder;
  Picture picture = as_gray_or_rgb(builder, call.input);
  const Size size = call.arguments.get<Size>("size");
  const Size whole = picture.size;
  const Weights across(size.width, 1);
  const Weights down(size.height, 1);
  const bool of_bytes = picture.depth() == Depth::byte;
  const bool suits_weights = of_bytes ? std::max(size.width, size.height) <= most_weighted_box
                                      : stencil_weights(across, whole.width, picture.peak()) &&
                                            stencil_weights(down, whole.height, picture.peak());
  if (suits_weights || size.width > whole.width || size.height > whole.height) {
    return smoothed(builder, picture, across, down);
  }
  const auto sum = [&](graph::Axis axis, int length, int divisor, PlaneId plane, Depth depth) {
    if (divisor == 1 && builder.plane(plane).depth == depth) return plane;
    const kernels::Run run{length / 2, (length - 1) / 2, (1ULL << kernels::Run::scale_bits) / divisor};
    return builder.fetch(graph::Sum{axis, run}, plane, {whole, depth});
  };
  // A column of bytes fits a word, so those are divided only once.
  const int first_divisor = of_bytes ? 1 : size.height;
  picture.planes = each_plane(picture.planes, [&](PlaneId plane) {
    plane = sum(graph::Axis::down, size.height, first_divisor, plane, Depth::word);
    return sum(graph::Axis::across, size.width, size.width * size.height / first_divisor, plane, picture.depth());
  });
  return picture;
}

Picture sharpen(const Call& call) {
  const double amount = call.arguments.get<double>("amount");
  Picture picture = as_gray_or_rgb(call.builder, call.input);
  const Picture soft = blurred(call, picture);
  const Stencil stencil = Stencil::of<kernels::Unsharp>({static_cast<float>(amount), picture.peak()});
  for (std::size_t i = 0; i < picture.planes.size(); ++i) {
    picture.planes[i] = call.builder.make(stencil, {picture.planes[i], soft.planes[i]});
  }
  return picture;
}

Picture median(const Call& call) {
  const int size = call.arguments.get<Size>("size").width;
  return filtered(call, [&](PlaneId plane) {
    if (size == 1) return plane;
    if (size > 5) return call.builder.fetch(graph::Median{size / 2}, plane, call.builder.plane(plane));
    return call.builder.make(size == 3 ? Stencil::of<kernels::Median3>() : Stencil::of<kernels::Median5>(), {plane});
  });
}

void check_median(const Arguments& arguments) {
  const Size size = arguments.get<Size>("size");
  if (size.width != size.height) throw ArgumentError("size", "a median's window is square; use one number");
}

Parameter odd_window(std::string_view summary, std::string_view preset = {}) {
  return {.name = "size",
          .summary = summary,
          .takes = Takes::window,
          .preset = preset,
          .positional = preset.empty(),
          .odd = true};
}

Parameter sigma() {
  return {.name = "sigma",
          .summary = "The Gaussian's standard deviation, in pixels",
          .takes = Takes::number,
          .low = 0.1,
          .high = 100,
          .otherwise = "about a sixth of the size, as in OpenCV"};
}

}  // namespace

std::vector<Descriptor> smoothing_steps() {
  return {
      {.name = "blur",
       .summary = "A Gaussian blur",
       .details = "It is ±1 of OpenCV on floats, with a mirrored border.",
       .example = "blur 7 sigma=1.5",
       .parameters = {odd_window("The window's size"), sigma()},
       .lower = blur},
      {.name = "box",
       .summary = "The mean of a window",
       .details = "It is ±1 of OpenCV on floats, with a mirrored border.",
       .example = "box 5",
       .parameters = {{.name = "size", .summary = "The window's size", .takes = Takes::window, .positional = true}},
       .lower = box},
      {.name = "median",
       .summary = "The median of a square, which removes specks and keeps edges",
       .details = "Exact, with a repeated border.",
       .example = "median 3",
       .parameters = {odd_window("The square's side. Past 5 it is many times slower")},
       .check = check_median,
       .lower = median},
      {.name = "sharpen",
       .summary = "An unsharp mask: adds the difference from a Gaussian blur",
       .example = "sharpen 0.8",
       .parameters = {{.name = "amount",
                       .summary = "How many times the difference is added",
                       .takes = Takes::number,
                       .high = kernels::Unsharp::most_amount,
                       .preset = "1",
                       .positional = true},
                      odd_window("The blur's window", "5"),
                      sigma()},
       .lower = sharpen},
  };
}

}  // namespace framelane::ops
