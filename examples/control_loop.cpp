// Holds a drifting camera still, by tracking what it sees. Each line is a frame's distance from home, in pixels.
//
//   example_control_loop

#include <cmath>
#include <framelane/framelane.hpp>
#include <iostream>
#include <random>

namespace fl = framelane;
using namespace fl::typed;

namespace {

/// Stands in for a camera on a drone, which looks down at the ground while the wind pushes it.
class Drone {
 public:
  Drone() {
    const fl::FrameType type{fl::Format::gray, {1024, 1024}};
    std::vector<std::uint8_t> noise(fl::packed_bytes(type));
    std::mt19937 random;
    for (std::uint8_t& pixel : noise) pixel = random() % 256;
    ground_ = fl::Pipeline(blur(13) | levels({.black = 100, .white = 155}))(fl::View::of(type, noise.data()));
  }

  [[nodiscard]] fl::View look() const {
    const auto [data, stride] = ground_.view().planes[0];
    return fl::View::of({fl::Format::gray, {320, 240}}, data + std::lround(400 + y_) * stride + std::lround(350 + x_),
                        stride);
  }

  void fly(double right, double down) {
    x_ += right + 3;
    y_ += down - 2;
  }

  [[nodiscard]] double distance_from_home() const { return std::hypot(x_, y_); }

 private:
  fl::Frame ground_;
  double x_ = 0;
  double y_ = 0;
};

/// A proportional and integral controller for one axis.
struct Controller {
  double position = 0;
  double integral = 0;

  double steer(double moved) {
    position += moved;
    integral += position;
    return -0.5 * position - 0.1 * integral;
  }
};

}  // namespace

int main() try {
  Drone drone;
  Controller across;
  Controller down;
  fl::Pipeline tracker(corners({.max = 200}) | track());
  fl::Measurements seen;
  tracker.warm_up(drone.look(), seen);  // So that the first frame takes no longer than the others.

  for (int frame = 0; frame < 60; ++frame) {
    tracker.run(drone.look(), seen);
    // There is none on the first frame, or when too few tracks agree. The picture moves against the camera.
    const fl::Motion motion = seen.motion().value_or(fl::Motion{});
    drone.fly(across.steer(-motion.dx), down.steer(-motion.dy));
    std::cout << drone.distance_from_home() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
