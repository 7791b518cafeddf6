#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/source.hpp"
#include "io/sources/cameras/timeline.hpp"

namespace framelane::io {

/// What every camera's source does: waits for a whole frame, counts the others, and tags it.
class CameraSource : public Source {
 public:
  void start() final;
  [[nodiscard]] std::optional<Picture> next(FramePool& frames) final;
  [[nodiscard]] std::int64_t incomplete() const final { return incomplete_; }

 protected:
  /// One buffer from the camera.
  struct Shot {
    Stamp stamp;
    /// Why it has no frame, or an empty string if it is whole.
    std::string flaw{};
    Frame frame{};
    std::shared_ptr<const Coded> coded{};
  };

  /// For `count_period`, see Timeline.
  CameraSource(Context& context, std::uint64_t count_period) : context_(context), count_period_(count_period) {}

  /// The tags that all its frames share, at `fps` or else 30 a second.
  [[nodiscard]] static Tags tags_at(std::optional<double> fps);

 private:
  virtual void start_camera() = 0;
  /// Nothing if no buffer comes in that time. The camera has the buffer back by the time this returns.
  [[nodiscard]] virtual std::optional<Shot> take(FramePool& frames, std::chrono::milliseconds patience) = 0;
  [[nodiscard]] virtual Tags common_tags() const = 0;

  Context& context_;
  std::uint64_t count_period_;
  std::optional<Timeline> timeline_;
  std::int64_t incomplete_ = 0;
};

/// Whether these bytes hold all of a plane whose rows start `stride` apart. The last row's padding may be missing.
[[nodiscard]] bool holds_plane(std::size_t bytes, std::size_t stride, PlaneShape shape);

}  // namespace framelane::io
