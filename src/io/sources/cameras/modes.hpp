#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "framelane/error.hpp"
#include "framelane/run.hpp"

/// How a request for a format, a size and a rate is held against what any camera has.
namespace framelane::io {

/// The whole numbers from `least` to `most`, in steps.
struct Steps {
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::int64_t step = 1;

  [[nodiscard]] bool has(std::int64_t value) const;
};

/// Sizes that a camera has, which may be just one.
struct Sizes {
  Steps widths;
  Steps heights;

  [[nodiscard]] bool has(Size size) const { return widths.has(size.width) && heights.has(size.height); }
  /// Such as `640x480` or `16x16 to 2048x2048 in steps of 4x2`.
  [[nodiscard]] std::string text() const;
};

/// Frames a second that a camera has, which may be just one.
struct Rates {
  double least = 0;
  double most = 0;

  /// Such as `29.97` or `1 to 120`.
  [[nodiscard]] std::string text() const;
};

/// Whether one passes for the other, as 29.97 does for 30.
[[nodiscard]] bool is_same_rate(double a, double b);
/// Nothing for what a camera says when it does not know.
[[nodiscard]] std::optional<double> credible_rate(double fps);

/// Which of a camera's formats gives the one that is wanted: itself, or else grey that holds it. A camera that names
/// a mosaic among its formats is taken at its word, and its grey is never one.
[[nodiscard]] std::optional<Format> carrier_of(Format wanted, std::span<const Format> offered);
/// What frames in the camera's format are, given what the user has said.
[[nodiscard]] Format described_format(Format given, const Input& input);

/// Says that the camera lacks the mode that the input asks for, and lists its `modes`, one to a line.
[[nodiscard]] UsageError lacks_mode(std::string_view name, const Input& input, std::span<const std::string> modes);

}  // namespace framelane::io
