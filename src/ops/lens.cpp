#include "ops/lens.hpp"

#include <fmt/format.h>

#include <cmath>

#include "framelane/error.hpp"
#include "ops/recent.hpp"

namespace framelane::ops {
namespace {

struct Point {
  double x = 0;
  double y = 0;
};

Matrix3 product(const Matrix3& a, const Matrix3& b) {
  Matrix3 result{};
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) result[i] += a[i / 3 * 3 + k] * b[3 * k + i % 3];
  }
  return result;
}

Matrix3 inverse(const Matrix3& m) {
  const auto cofactor = [&](std::size_t row, std::size_t column) {
    const auto at = [&](std::size_t down, std::size_t across) {
      return m[(row + down) % 3 * 3 + (column + across) % 3];
    };
    return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  };
  const double determinant = m[0] * cofactor(0, 0) + m[1] * cofactor(0, 1) + m[2] * cofactor(0, 2);
  if (!std::isnormal(determinant)) throw UsageError("the calibration's rectification matrix is not a rotation");
  Matrix3 result{};
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = cofactor(i % 3, i / 3) / determinant;
  return result;
}

/// Not a number for a point behind the camera.
Point projected(const Matrix3& m, Point p) {
  const double depth = m[6] * p.x + m[7] * p.y + m[8];
  const double scale = depth > 0 ? 1 / depth : std::nan("");
  return {(m[0] * p.x + m[1] * p.y + m[2]) * scale, (m[3] * p.x + m[4] * p.y + m[5]) * scale};
}

/// For a sensor that is tilted about x and then y.
Matrix3 tilt_of(double x, double y) {
  const Matrix3 r = product({std::cos(y), 0, -std::sin(y), 0, 1, 0, std::sin(y), 0, std::cos(y)},
                            {1, 0, 0, 0, std::cos(x), std::sin(x), 0, -std::sin(x), std::cos(x)});
  return product({r[8], 0, -r[2], 0, r[8], -r[5], 0, 0, 1}, r);
}

Point through_pinhole(const std::array<double, 14>& d, Point p) {
  const double r2 = p.x * p.x + p.y * p.y;
  const double radial = (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[4]))) / (1 + r2 * (d[5] + r2 * (d[6] + r2 * d[7])));
  return {p.x * radial + 2 * d[2] * p.x * p.y + d[3] * (r2 + 2 * p.x * p.x) + r2 * (d[8] + r2 * d[9]),
          p.y * radial + d[2] * (r2 + 2 * p.y * p.y) + 2 * d[3] * p.x * p.y + r2 * (d[10] + r2 * d[11])};
}

Point through_fisheye(const std::array<double, 14>& d, Point p) {
  const double radius = std::sqrt(p.x * p.x + p.y * p.y);
  const double angle = std::atan(radius);
  const double a2 = angle * angle;
  const double scale = radius == 0 ? 1 : angle * (1 + a2 * (d[0] + a2 * (d[1] + a2 * (d[2] + a2 * d[3])))) / radius;
  return {p.x * scale, p.y * scale};
}

/// One axis of a `kernels::MapEntry`.
struct Side {
  unsigned short first = 0;
  unsigned char near = 0;
  unsigned char far = 0;
};

Side side_at(double position, int extent) {
  constexpr int whole = 1 << kernels::MapEntry::weight_bits;
  if (!(position > -1 && position < extent)) return {};
  const auto steps = static_cast<int>(std::lrint(position * whole));
  const int first = std::clamp(steps / whole, 0, std::max(extent - 2, 0));
  const auto weight = [&](int input) {
    return static_cast<unsigned char>(input < extent ? std::max(whole - std::abs(steps - input * whole), 0) : 0);
  };
  return {static_cast<unsigned short>(first), weight(first), weight(first + 1)};
}

/// From the calibrated pixels to those of `size`, whose edges lie half a pixel out.
Matrix3 scaling(const Calibration& calibration, Size size) {
  const Size own = calibration.size.value_or(size);
  const double x = 1.0 * size.width / own.width;
  const double y = 1.0 * size.height / own.height;
  // A resize that keeps the aspect rounds one side to a whole pixel, or to an even one.
  if (std::abs(x * own.height - size.height) > 1 && std::abs(y * own.width - size.width) > 1) {
    throw UsageError(fmt::format("the calibration is for {}x{}, and a picture of {}x{} has another shape", own.width,
                                 own.height, size.width, size.height));
  }
  return {x, 0, (x - 1) / 2, 0, y, (y - 1) / 2, 0, 0, 1};
}

graph::Remap make_map(const Calibration& calibration, Size size) {
  const Matrix3 scale = scaling(calibration, size);
  const Matrix3 to_ray = inverse(product(product(scale, calibration.projection), calibration.rectification));
  Matrix3 camera = calibration.camera;
  camera[1] = 0;  // OpenCV's maps leave out the skew here.
  const Matrix3 to_pixel =
      product(product(scale, camera), tilt_of(calibration.distortion[12], calibration.distortion[13]));
  const auto through_lens = calibration.model == LensModel::fisheye ? through_fisheye : through_pinhole;

  std::vector<kernels::MapEntry> map;
  map.reserve(static_cast<std::size_t>(size.width) * size.height);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Point from =
          projected(to_pixel, through_lens(calibration.distortion, projected(to_ray, {1.0 * x, 1.0 * y})));
      const Side across = side_at(from.x, size.width);
      const Side down = side_at(from.y, size.height);
      map.push_back({across.first, down.first, across.near, across.far, down.near, down.far});
    }
  }
  return {std::make_shared<const std::vector<kernels::MapEntry>>(std::move(map))};
}

}  // namespace

graph::Remap undistortion(const Calibration& calibration, Size size) {
  static Recent<std::pair<Calibration, Size>, graph::Remap> maps;
  return maps.get({calibration, size}, [&] { return make_map(calibration, size); });
}

}  // namespace framelane::ops
