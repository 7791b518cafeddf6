#pragma once

#include <span>
#include <vector>

#include "framelane/frame.hpp"
#include "framelane/history.hpp"

namespace framelane {

class History::Impl {
 public:
  /// All that a history must have in common with the pipeline that uses it.
  struct Purpose {
    FrameType input;
    Device device;
    /// Of each plane that is remembered.
    std::vector<PlaneShape> shapes;

    bool operator==(const Purpose&) const = default;
  };

  /// Starts afresh if it has had another purpose.
  void fit(const Purpose& purpose);

  [[nodiscard]] bool is_empty() const { return frames_ == 0; }
  /// Where a plane of the last frame is, and where that of the coming one goes.
  [[nodiscard]] PlaneView previous(std::size_t plane) const { return view(plane, side_); }
  [[nodiscard]] PlaneView next(std::size_t plane) const { return view(plane, 1 - side_); }
  void advance();

 private:
  friend class History;

  [[nodiscard]] PlaneView view(std::size_t plane, int side) const;

  Purpose purpose_;
  /// Every plane of one side, and then of the other.
  std::shared_ptr<std::uint8_t> memory_;
  std::vector<std::size_t> offsets_;
  std::size_t side_bytes_ = 0;
  int side_ = 0;
  std::int64_t frames_ = 0;
  bool can_rewind_ = false;
};

}  // namespace framelane
