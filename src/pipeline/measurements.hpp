#pragma once

#include "framelane/measurements.hpp"
#include "ops/lists.hpp"
#include "pipeline/parcel.hpp"

namespace framelane {

class Measurements::Impl {
 public:
  /// Drops the last frame's list, and returns what the next one's output is bound to.
  [[nodiscard]] View open(const FrameType& type, const ops::List& list, Device device) {
    kind_.reset();
    const View view = parcel_.open(type, list.near_bytes(), list.bytes, device);
    opened_ = list.kind;
    return view;
  }

  /// Says that the frame has been computed, or queued on this stream.
  void close(Stream stream) {
    parcel_.close(stream);
    kind_ = opened_;
  }

 private:
  friend class Measurements;

  [[nodiscard]] ValueKind kind() const;
  [[nodiscard]] auto head(ValueKind wanted);
  template <class Item>
  [[nodiscard]] std::span<const Item> items(ValueKind wanted);

  Parcel parcel_;
  ValueKind opened_{};
  std::optional<ValueKind> kind_;
};

}  // namespace framelane
