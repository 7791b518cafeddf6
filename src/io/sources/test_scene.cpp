#include <algorithm>
#include <cmath>
#include <utility>

#include "framelane/pipeline.hpp"
#include "image/layout.hpp"
#include "io/source.hpp"
#include "io/sources/scenery.hpp"

namespace framelane::io {
namespace {

constexpr std::int64_t default_frames = 300;
/// Pixels a frame. Like every offset here it is even, so that chroma and mosaics move by whole cells.
constexpr int pan = 2;

int even(int value) { return (value + 1) / 2 * 2; }

struct Point {
  int x = 0;
  int y = 0;
};

View part_of(View view, Point corner, Size size) {
  for (int p = 0; p < plane_count(view.type.format); ++p) {
    const PlaneShape before = plane_shape({view.type.format, {corner.x, corner.y}}, p);
    view.planes[p].data += before.rows * view.planes[p].stride + static_cast<std::ptrdiff_t>(before.row_bytes);
  }
  view.type.size = size;
  return view;
}

/// Fills `to` from a picture that repeats sideways.
void copy_wrapped(const View& from, Point corner, const View& to) {
  const Size size = to.type.size;
  const int left = corner.x % from.type.size.width;
  const Size first{std::min(size.width, from.type.size.width - left), size.height};
  const Size rest{size.width - first.width, size.height};
  copy(part_of(from, {left, corner.y}, first), part_of(to, {}, first));
  if (rest.width > 0) copy(part_of(from, {0, corner.y}, rest), part_of(to, {first.width, 0}, rest));
}

/// Lays rgba over rgb24.
void blend(const View& sprite, Point corner, const View& onto) {
  const int right = std::min(onto.type.size.width, corner.x + sprite.type.size.width);
  const int bottom = std::min(onto.type.size.height, corner.y + sprite.type.size.height);
  for (std::ptrdiff_t y = std::max(0, corner.y); y < bottom; ++y) {
    for (std::ptrdiff_t x = std::max(0, corner.x); x < right; ++x) {
      const std::uint8_t* over = sprite.planes[0].data + (y - corner.y) * sprite.planes[0].stride + (x - corner.x) * 4;
      std::uint8_t* under = onto.planes[0].data + y * onto.planes[0].stride + x * 3;
      for (int c = 0; c < 3; ++c) under[c] = (over[c] * over[3] + under[c] * (255 - over[3]) + 127) / 255;
    }
  }
}

/// Turns rgb24 into the scene's format, with the matrix that suits the whole scene.
Pipeline conversion_to(const FrameType& scene) {
  const Output output{.formats = {scene.format}, .matrix = resolved({}, scene.size).matrix};
  return Pipeline("", {.device = Device::cpu(), .threads = 1, .outputs = {output}});
}

/// A panning landscape with balloons. The landscape is converted once; each frame is a copy of it in which only the
/// patches around the balloons are drawn and converted afresh.
class TestScene final : public Source {
 public:
  TestScene(const Input& input, bool endless)
      : format_(input.format.value_or(Format::rgb24)),
        type_{unpacked(format_), input.size.value_or(Size{1920, 1080})},
        fps_(input.fps),
        frames_(endless ? std::nullopt : std::optional(default_frames)) {
    const Size period{even(type_.size.width), type_.size.height};
    rgb_landscape_ = scenery::landscape(period);
    landscape_ = conversion_to(type_)(rgb_landscape_);
    type_.colour = landscape_.type().colour;
    if (format_ != type_.format) packing_ = conversion_to({format_, type_.size});
    for (int i = 0; i < scenery::balloon_count; ++i) {
      const Frame sprite = scenery::balloon(i, type_.size);
      const Size patch{std::min(even(sprite.type().size.width) + 4, type_.size.width),
                       std::min(even(sprite.type().size.height) + 4, type_.size.height)};
      balloons_.push_back({sprite, Frame({Format::rgb24, patch}), conversion_to(type_)});
    }
  }

  [[nodiscard]] SourceInfo info() const override { return {.name = "test:", .kind = "built in", .frames = frames_}; }

  std::optional<Picture> next(FramePool& frames) override {
    if (index_ == frames_) return std::nullopt;
    Frame frame = packing_ ? words_.take(type_) : frames.take(type_);
    const auto offset = static_cast<int>(index_ * pan % landscape_.type().size.width);
    copy_wrapped(landscape_, {offset, 0}, frame);
    move_balloons();
    for (Balloon& balloon : balloons_) {
      const Point corner{balloon.place.x / 2 * 2, balloon.place.y / 2 * 2};
      copy_wrapped(rgb_landscape_, {offset + corner.x, corner.y}, balloon.patch);
      for (const Balloon& each : balloons_) {
        blend(each.sprite, {each.place.x + 1 - corner.x, each.place.y + 1 - corner.y}, balloon.patch);
      }
      balloon.conversion.run(balloon.patch, part_of(frame, corner, balloon.patch.type().size));
    }
    if (packing_) {
      const Frame words = std::exchange(frame, frames.take({format_, type_.size}));
      packing_->run(words, frame);
    }
    return Picture{std::move(frame), even_tags(index_++, fps_)};
  }

 private:
  struct Balloon {
    Frame sprite;
    Frame patch;
    Pipeline conversion;
    Point place{};
  };

  void move_balloons() {
    const auto time = static_cast<double>(index_) / 300;
    double rank = 1;
    for (Balloon& balloon : balloons_) {
      const Size patch = balloon.patch.type().size;
      const double x = 0.5 + 0.5 * std::sin(time * (1 + 0.5 * rank) + 1.4 * rank);
      const double y = 0.35 + 0.3 * std::sin(time * (4.5 - 0.4 * rank) + 2.3 * rank);
      balloon.place = {static_cast<int>(x * (type_.size.width - patch.width)),
                       static_cast<int>(y * (type_.size.height - patch.height))};
      ++rank;
    }
  }

  Format format_;
  /// Packed samples cannot be moved in pairs, so such a scene is drawn in words and then packed.
  FrameType type_;
  std::optional<Pipeline> packing_;
  FramePool words_;
  std::optional<double> fps_;
  std::optional<std::int64_t> frames_;
  Frame rgb_landscape_;
  Frame landscape_;
  std::vector<Balloon> balloons_;
  std::int64_t index_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_test_scene(const Input& input, bool endless) {
  return std::make_unique<TestScene>(input, endless);
}

}  // namespace framelane::io
