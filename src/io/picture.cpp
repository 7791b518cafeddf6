#include "io/picture.hpp"

#include <algorithm>
#include <cmath>

extern "C" {
#include <libavutil/rational.h>
}

namespace framelane::io {

std::int64_t Tags::duration() const {
  return std::max<std::int64_t>(1, std::llround(1 / (rate.value() * tick.value())));
}

Ratio to_ratio(double value) {
  const AVRational ratio = av_d2q(value, 1'001'000);
  return {ratio.num, ratio.den};
}

std::int64_t ticks_until(double seconds, Ratio tick) {
  constexpr double rounding = 1e-7;
  constexpr double never = 0x1p61;
  return static_cast<std::int64_t>(std::clamp(std::ceil((seconds - rounding) / tick.value()), 0.0, never));
}

Tags even_tags(std::int64_t index, std::optional<double> fps) {
  const Ratio rate = to_ratio(fps.value_or(30));
  return {.index = index, .time = index, .tick = rate.inverse(), .rate = rate};
}

}  // namespace framelane::io
