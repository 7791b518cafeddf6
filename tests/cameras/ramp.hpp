#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "io/picture.hpp"

namespace framelane::test {

/// Whether a grey frame is the picture of Aravis's fake camera: a diagonal ramp that starts at the frame's id, and
/// that its gain and exposure scale.
[[nodiscard]] inline testing::AssertionResult is_ramp(const View& frame, int id, int scale = 1) {
  for (int y = 0; y < frame.type.size.height; ++y) {
    for (int x = 0; x < frame.type.size.width; ++x) {
      const int actual = frame.planes[0].data[y * frame.planes[0].stride + x];
      const int expected = std::min(255, (x + y + id) % 255 * scale);
      if (actual != expected) {
        return testing::AssertionFailure() << "(" << x << ", " << y << ") is " << actual << ", not " << expected;
      }
    }
  }
  return testing::AssertionSuccess();
}

/// Whether each is a whole ramp, as far on from the first as its index says. 255 divides the 65535 ids.
[[nodiscard]] inline testing::AssertionResult are_ramps(const std::vector<io::Picture>& pictures) {
  const io::Picture& first = pictures.at(0);
  for (const io::Picture& picture : pictures) {
    const auto id = static_cast<int>(*first.frame.view().planes[0].data + picture.tags.index - first.tags.index);
    testing::AssertionResult result = is_ramp(picture.frame, id);
    if (!result) return result << " in frame " << picture.tags.index;
  }
  return testing::AssertionSuccess();
}

}  // namespace framelane::test
