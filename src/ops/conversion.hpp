#pragma once

#include <variant>

#include "ops/picture.hpp"
#include "ops/sampling.hpp"

/// Conversions and resizes. The language defines that a conversion right after an enlargement, or right before a
/// reduction, runs on the smaller side. The second step of such a pair starts again from the input of the first,
/// so the result never depends on what else reads the value between them.
namespace framelane::ops {

/// A matrix or range that is unspecified is the picture's own or, if that is not YUV, the default for its size.
struct Conversion {
  Format format = Format::gray;
  Matrix matrix = Matrix::unspecified;
  Range range = Range::unspecified;
};

/// How the step before made a picture: by a conversion, or by enlarging with a method.
struct Origin {
  std::size_t step = 0;
  Picture input;
  std::variant<Conversion, Method> change;
};

[[nodiscard]] Picture converted(Builder& builder, const Picture& input, const Conversion& conversion);
[[nodiscard]] Picture resized(Builder& builder, const Picture& input, Size size, Method method);

/// These keep the bits, for the steps that convert their input where they must.
[[nodiscard]] Picture as_gray(Builder& builder, const Picture& picture);
[[nodiscard]] Picture as_rgb(Builder& builder, const Picture& picture);
[[nodiscard]] Picture as_gray_or_rgb(Builder& builder, const Picture& picture);

}  // namespace framelane::ops
