#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "framelane/api.hpp"
#include "framelane/value_kind.hpp"

namespace framelane {

// Positions are in pixels of the picture that was measured. (0, 0) is the centre of its top-left pixel, and y runs
// down.

struct Blob {
  /// Its bounds.
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  int area = 0;
  /// Its centroid.
  double cx = 0;
  double cy = 0;

  bool operator==(const Blob&) const = default;
};

struct Corner {
  float x = 0;
  float y = 0;
  float score = 0;

  bool operator==(const Corner&) const = default;
};

struct Track {
  /// It is not used again until the pipeline is reset.
  std::int64_t id = 0;
  float x = 0;
  float y = 0;
  /// How many frames it has been followed through.
  int age = 0;

  bool operator==(const Track&) const = default;
};

/// Maps the previous frame to this one: a turn and a zoom about the centre, and then a shift.
struct Motion {
  double dx = 0;
  double dy = 0;
  /// Clockwise degrees.
  double angle = 0;
  double scale = 1;
  /// The tracks that agree with it to half a pixel.
  int inliers = 0;

  bool operator==(const Motion&) const = default;
};

/// Where a pipeline that ends in `blobs`, `corners` or `track` puts a frame's list. It keeps its memory from one frame
/// to the next, so use one for each frame that is to be in flight. One thread at a time may use it.
///
/// After a run on a GPU, the first call waits for that frame and for nothing later. The lists are valid until this is
/// given to a pipeline again. Asking for another kind than the pipeline gave is a UsageError.
class FRAMELANE_API Measurements {
 public:
  Measurements();
  Measurements(Measurements&&) noexcept;
  Measurements& operator=(Measurements&&) noexcept;
  ~Measurements();

  /// Of whichever list it holds.
  [[nodiscard]] ValueKind kind() const;
  [[nodiscard]] std::size_t count();
  /// In the order of their first pixels, row by row.
  [[nodiscard]] std::span<const Blob> blobs();
  /// The strongest first.
  [[nodiscard]] std::span<const Corner> corners();
  /// The oldest first.
  [[nodiscard]] std::span<const Track> tracks();
  /// It goes with tracks. Nothing on the first frame, and where too few of them agree.
  [[nodiscard]] std::optional<Motion> motion();

  /// What it has set aside on the device for the longest list that there could be.
  [[nodiscard]] std::size_t reserved_bytes() const;

 private:
  friend class Pipeline;
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framelane
