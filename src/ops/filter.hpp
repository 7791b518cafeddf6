#pragma once

#include "ops/conversion.hpp"
#include "ops/descriptor.hpp"

namespace framelane::ops {

/// The input as grey or RGB, with `change` made to each channel but alpha. That keeps the bits.
template <class Change>
Picture filtered(const Call& call, Change change) {
  Picture picture = as_gray_or_rgb(call.builder, call.input);
  picture.planes = each_plane(picture.planes, change);
  return picture;
}

/// The input as grey, RGB or a mosaic.
[[nodiscard]] Picture as_samples(const Call& call);

/// The highest of red, green and blue, or else the picture's grey.
[[nodiscard]] PlaneId brightest_of(Builder& builder, const Picture& picture);
/// Grey of 255 where that is above zero, and else 0.
[[nodiscard]] Picture not_black(Builder& builder, const Picture& picture);

/// A parameter in the input's counts, if it is given as a number. Throws an ArgumentError for one past the highest.
[[nodiscard]] std::optional<int> counts_given(const Call& call, std::string_view parameter);
[[nodiscard]] Parameter counts_parameter(std::string_view name, std::string_view summary, std::string_view otherwise,
                                         bool positional = false);

/// Where a smaller picture starts along one axis of one of size `outer`, which has `spare` more pixels there. It is
/// centred unless the parameter says otherwise. Throws an ArgumentError if it would stick out.
[[nodiscard]] int offset_given(const Call& call, std::string_view parameter, int spare, Size outer);
[[nodiscard]] Parameter offset_parameter(std::string_view name, std::string_view summary, Scale scale);

/// The value that the parameter `other` names. Throws an ArgumentError unless it has the input's size.
[[nodiscard]] const Picture& other_picture(const Call& call, std::string_view step);

}  // namespace framelane::ops
