#include "ops/sampling.hpp"

#include <algorithm>
#include <utility>

#include "ops/arithmetic.hpp"
#include "ops/resample.hpp"

namespace framelane::ops {
namespace {

/// The samples of one plane along one axis of a picture that is `pixels` long.
struct Grid {
  int pixels = 1;
  /// In pixels: 2 for subsampled chroma.
  int spacing = 1;
  /// Whether a sample sits in the middle of its pixels, and not on the first.
  bool centred = true;

  [[nodiscard]] int samples() const { return (pixels + spacing - 1) / spacing; }
  /// From the picture's edge to the first sample, in half pixels.
  [[nodiscard]] std::int64_t margin() const { return centred ? spacing : 1; }
};

struct Grids {
  Grid across;
  Grid down;
};

Grids grids_of(const Picture& picture, bool chroma) {
  const Subsampling halved = chroma ? picture.encoding.subsampling : Subsampling{};
  const Siting siting = picture.encoding.colour.siting;
  return {{picture.size.width, halved.across ? 2 : 1, siting == Siting::centre},
          {picture.size.height, halved.down ? 2 : 1, siting != Siting::top_left}};
}

/// The positions of OpenCV's INTER_NEAREST_EXACT, which steps in 65536ths of a pixel.
Sweep nearest_sweep(int inputs, int outputs) {
  constexpr std::int64_t unit = 1 << 16;
  const std::int64_t step = (inputs * unit + outputs / 2) / outputs;
  return {inputs, outputs, unit, step / 2 - inputs % 2, step};
}

Sweep sweep_between(const Grid& from, const Grid& to, Method method) {
  // Both pictures are 2 * from.pixels * to.pixels ticks long, which puts every sample on a whole tick.
  Sweep sweep{from.samples(), to.samples(), std::int64_t{2} * from.spacing * to.pixels};
  sweep.step = std::int64_t{2} * to.spacing * from.pixels;
  const bool shrinks = sweep.step > sweep.unit;
  if (method == Method::automatic || (shrinks && to.spacing > from.spacing)) {
    method = shrinks ? Method::area : Method::linear;
  }
  if (method == Method::nearest) return nearest_sweep(sweep.inputs, sweep.outputs);

  sweep.curve = method == Method::cubic ? Curve::cubic : method == Method::lanczos ? Curve::lanczos : Curve::none;
  sweep.width = method == Method::area ? sweep.step : sweep.unit;
  sweep.start = to.margin() * from.pixels - from.margin() * to.pixels + (sweep.unit - sweep.width) / 2;
  return sweep;
}

/// Chroma that is halved here is the mean of the pixels that it covers, and so sits among them.
Siting siting_for(const Encoding& from, Subsampling to) {
  if (to.across && !from.subsampling.across) return Siting::centre;
  if (to.down && !from.subsampling.down && from.colour.siting == Siting::top_left) return Siting::left;
  return from.colour.siting;
}

using Sweeps = std::pair<Sweep, Sweep>;

/// Resamples the planes of `picture` as `sweeps(chroma)` says. Those that move alike share their taps.
template <class SweepsOf>
void move_planes(Builder& builder, Picture& picture, SweepsOf sweeps_of) {
  const Sweeps whole = sweeps_of(false);
  const Sweeps chroma = sweeps_of(true);
  Planes& planes = picture.planes;
  if (chroma != whole) {
    const Planes y = resample(builder, {planes[0]}, whole.first, whole.second);
    const Planes uv = resample(builder, {planes[1], planes[2]}, chroma.first, chroma.second);
    planes = {y[0], uv[0], uv[1]};
    return;
  }
  if (picture.alpha) planes.push_back(*picture.alpha);
  planes = resample(builder, planes, whole.first, whole.second);
  if (picture.alpha) {
    picture.alpha = planes.back();
    planes.pop_back();
  }
}

}  // namespace

Picture resampled(Builder& builder, const Picture& picture, Size size, Subsampling subsampling, Method method) {
  Picture result = picture;
  result.size = size;
  if (picture.encoding.model == Model::yuv) {
    result.encoding.subsampling = subsampling;
    result.encoding.colour.siting = siting_for(picture.encoding, subsampling);
  }
  const bool grows = size.width > picture.size.width || size.height > picture.size.height;
  move_planes(builder, result, [&](bool chroma) {
    const Grids from = grids_of(picture, chroma);
    const Grids to = grids_of(result, chroma);
    Sweeps sweeps{sweep_between(from.across, to.across, method), sweep_between(from.down, to.down, method)};
    // OpenCV's INTER_AREA blends only two inputs along each axis as soon as one of them grows.
    const bool respaced = from.across.spacing != to.across.spacing || from.down.spacing != to.down.spacing;
    if (method == Method::area && grows && !respaced) sweeps.first.most_taps = sweeps.second.most_taps = 2;
    return sweeps;
  });
  if (method == Method::cubic || method == Method::lanczos) {
    result.planes =
        each_plane(result.planes, [&](PlaneId plane) { return limited(builder, plane, picture.encoding.bits); });
  }
  return result;
}

Picture cropped(Builder& builder, Picture picture, int x, int y, Size size) {
  const Subsampling halved = picture.encoding.subsampling;
  if ((halved.across && x % 2 == 1) || (halved.down && y % 2 == 1)) {
    picture = resampled(builder, picture, picture.size, {});
  }
  Picture result = picture;
  result.size = size;
  if (picture.encoding.model == Model::bayer) {
    result.encoding.red_x ^= x % 2;
    result.encoding.red_y ^= y % 2;
  }
  move_planes(builder, result, [&](bool chroma) {
    const auto shifted = [](const Grid& from, const Grid& to, int offset) {
      return Sweep{.inputs = from.samples(), .outputs = to.samples(), .start = offset / from.spacing};
    };
    const Grids from = grids_of(picture, chroma);
    const Grids to = grids_of(result, chroma);
    return Sweeps{shifted(from.across, to.across, x), shifted(from.down, to.down, y)};
  });
  return result;
}

}  // namespace framelane::ops
