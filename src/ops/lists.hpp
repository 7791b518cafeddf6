#pragma once

#include <algorithm>
#include <array>

#include "analysis/routines.hpp"
#include "framelane/pipeline.hpp"
#include "ops/picture.hpp"

namespace framelane::ops {

/// What a step has measured in a picture. It stays in the device's memory until it is delivered.
struct List {
  ValueKind kind = ValueKind::blobs;
  graph::BufferId buffer = 0;
  /// Of the longest that it can be.
  std::size_t bytes = 0;
  /// For corners and tracks.
  analysis::CornerSettings corners{};

  /// What is set aside in host memory: thousands of items.
  [[nodiscard]] std::size_t near_bytes() const { return std::min(bytes, std::size_t{256} << 10); }
};

/// The picture in 8-bit RGB, with a measured value's list or another picture's mask on it. `colour` is an index into
/// `colour_names`; without one each kind has its own.
[[nodiscard]] Picture drawn_on(Builder& builder, const Picture& picture, const Picture& value,
                               std::optional<std::size_t> colour = {});
inline constexpr std::array<std::string_view, 8> colour_names{"red",  "green",   "blue",  "yellow",
                                                              "cyan", "magenta", "white", "black"};

/// Has the list copied into the planes of the caller's output: see `Parcel`.
void deliver_list(Builder& builder, const List& list, int output);

}  // namespace framelane::ops
