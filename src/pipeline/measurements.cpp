#include "pipeline/measurements.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numbers>

#include "framelane/error.hpp"
#include "kernels/analysis/marks.hpp"
#include "ops/descriptor.hpp"

namespace framelane {

// The kernels' lists are handed out as they are.
static_assert(sizeof(Blob) == sizeof(kernels::Blob) && offsetof(Blob, cx) == offsetof(kernels::Blob, cx));
static_assert(sizeof(Corner) == sizeof(kernels::Corner));
static_assert(sizeof(Track) == sizeof(kernels::Track) && offsetof(Track, age) == offsetof(kernels::Track, age));

ValueKind Measurements::Impl::kind() const {
  if (!kind_) throw UsageError("these Measurements hold no frame; pass them to Pipeline::run first");
  return *kind_;
}

auto Measurements::Impl::head(ValueKind wanted) {
  if (wanted != kind()) {
    throw UsageError(fmt::format("the pipeline gave {}, not {}", ops::describe(kind()), ops::describe(wanted)));
  }
  kernels::ListHead head{};
  std::memcpy(&head, parcel_.read(sizeof head).data(), sizeof head);
  return head;
}

template <class Item>
std::span<const Item> Measurements::Impl::items(ValueKind wanted) {
  const std::size_t count = head(wanted).count;
  const auto bytes = parcel_.read(sizeof(kernels::ListHead) + count * sizeof(Item));
  return {reinterpret_cast<const Item*>(bytes.data() + sizeof(kernels::ListHead)), count};
}

Measurements::Measurements() : impl_(std::make_unique<Impl>()) {}
Measurements::Measurements(Measurements&&) noexcept = default;
Measurements& Measurements::operator=(Measurements&&) noexcept = default;
Measurements::~Measurements() = default;

ValueKind Measurements::kind() const { return impl_->kind(); }
std::size_t Measurements::count() { return impl_->head(kind()).count; }
std::span<const Blob> Measurements::blobs() { return impl_->items<Blob>(ValueKind::blobs); }
std::span<const Corner> Measurements::corners() { return impl_->items<Corner>(ValueKind::corners); }
std::span<const Track> Measurements::tracks() { return impl_->items<Track>(ValueKind::tracks); }

std::size_t Measurements::reserved_bytes() const { return impl_->parcel_.capacity(); }

std::optional<Motion> Measurements::motion() {
  const kernels::Similarity found = impl_->head(ValueKind::tracks).motion;
  if (found.inliers == 0) return std::nullopt;
  return Motion{found.dx, found.dy, std::atan2(found.b, found.a) * 180 / std::numbers::pi, std::hypot(found.a, found.b),
                found.inliers};
}

}  // namespace framelane
