#include "support/frames.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "image/layout.hpp"

namespace framelane {

std::ostream& operator<<(std::ostream& out, Format format) { return out << name(format); }
std::ostream& operator<<(std::ostream& out, Size size) { return out << size.width << 'x' << size.height; }
std::ostream& operator<<(std::ostream& out, const FrameType& type) { return out << type.format << ' ' << type.size; }

namespace test {
namespace {

constexpr std::uint8_t guard_value = 0xa5;
constexpr std::size_t guard_bytes = 256;
constexpr std::size_t boundary = 64;

std::uint8_t* row_of(const View& view, int plane, int y) {
  return view.planes[plane].data + y * view.planes[plane].stride;
}

int sample_at(const std::uint8_t* bytes, int size) { return size == 1 ? bytes[0] : bytes[0] + 256 * bytes[1]; }

/// The bytes of one group of samples, as each standard draws them.
std::vector<int> packed_group(const Layout& layout, const std::array<int, 4>& samples) {
  const auto [a, b, c, d] = samples;
  if (layout.bits == 12) {
    if (layout.packing == Packing::stream) return {a, a >> 8 | b << 4, b >> 4};
    if (layout.packing == Packing::gige) return {a >> 4, (a & 15) | b << 4, b >> 4};
    return {a >> 4, b >> 4, (a & 15) | b << 4};
  }
  if (layout.packing == Packing::stream) return {a, a >> 8 | b << 2, b >> 6 | c << 4, c >> 4 | d << 6, d >> 2};
  return {a >> 2, b >> 2, c >> 2, d >> 2, (a & 3) | (b & 3) << 2 | (c & 3) << 4 | d << 6};
}

}  // namespace

Frame packed(const View& words, Format format) {
  const Layout& layout = layout_of(format);
  const Size size = words.type.size;
  const int group = layout.bits == 12 ? 2 : 4;
  Frame frame({format, size});
  for (int y = 0; y < size.height; ++y) {
    std::uint8_t* out = row_of(frame, 0, y);
    for (int x = 0; x < size.width; x += group) {
      std::array<int, 4> samples{};
      for (int i = 0; i < group && x + i < size.width; ++i)
        samples[i] = sample_at(row_of(words, 0, y) + 2 * (x + i), 2);
      for (const int byte : packed_group(layout, samples)) *out++ = byte & 0xff;
    }
  }
  return frame;
}

Frame random_frame(const FrameType& type, std::uint32_t seed) {
  const Layout& layout = layout_of(type.format);
  if (layout.packing != Packing::none)
    return packed(random_frame({unpacked(type.format), type.size}, seed), type.format);
  Frame frame(type);
  std::mt19937 random(seed);
  for (int plane = 0; plane < plane_count(type.format); ++plane) {
    const PlaneShape shape = plane_shape(type, plane);
    for (int y = 0; y < shape.rows; ++y) {
      for (std::size_t at = 0; at < shape.row_bytes; at += layout.sample_bytes()) {
        const auto sample = static_cast<std::uint16_t>(random() >> (32 - layout.bits) << layout.shift);
        std::memcpy(row_of(frame, plane, y) + at, &sample, layout.sample_bytes());
      }
    }
  }
  return frame;
}

std::vector<std::uint8_t> bytes_of(const View& view) {
  std::vector<std::uint8_t> bytes(packed_bytes(view.type));
  copy(view, View::of(view.type, bytes.data()));
  return bytes;
}

testing::AssertionResult same_pixels(const View& actual, const View& expected, int tolerance) {
  if (actual.type.format != expected.type.format || actual.type.size != expected.type.size) {
    return testing::AssertionFailure() << "got " << actual.type << ", expected " << expected.type;
  }
  const Layout& layout = layout_of(actual.type.format);
  const int size = layout.packing == Packing::none ? std::min(layout.sample_bytes(), 2) : 1;
  testing::Message first;
  int wrong = 0;
  int worst = 0;
  for (int plane = 0; plane < plane_count(actual.type.format); ++plane) {
    const PlaneShape shape = plane_shape(actual.type, plane);
    for (int y = 0; y < shape.rows; ++y) {
      for (std::size_t at = 0; at < shape.row_bytes; at += size) {
        const int got = sample_at(row_of(actual, plane, y) + at, size);
        const int want = sample_at(row_of(expected, plane, y) + at, size);
        worst = std::max(worst, std::abs(got - want));
        if (std::abs(got - want) > tolerance && wrong++ == 0) {
          first << "sample " << at / size << " of row " << y << " in plane " << plane << ": " << got << " for " << want;
        }
      }
    }
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << wrong << " samples of " << actual.type << " are off, by up to " << worst
                                     << "; the first is " << first;
}

GuardedFrame::GuardedFrame(const FrameType& type, Placement placement) : view_{type} {
  for (int plane = 0; plane < plane_count(type.format); ++plane) {
    const PlaneShape shape = plane_shape(type, plane);
    const auto stride = static_cast<std::ptrdiff_t>(shape.row_bytes) + placement.padding;
    const std::size_t bytes = 2 * guard_bytes + boundary + placement.misalignment + stride * shape.rows;
    std::uint8_t* lowest = memory_.emplace_back(bytes, guard_value).data() + guard_bytes;
    lowest += boundary - reinterpret_cast<std::uintptr_t>(lowest) % boundary + placement.misalignment;
    view_.planes[plane] =
        placement.bottom_up ? PlaneView{lowest + stride * (shape.rows - 1), -stride} : PlaneView{lowest, stride};
  }
}

GuardedFrame::GuardedFrame(const View& pixels, Placement placement) : GuardedFrame(pixels.type, placement) {
  copy(pixels, view_);
}

testing::AssertionResult GuardedFrame::guards_intact() const {
  for (int plane = 0; plane < plane_count(view_.type.format); ++plane) {
    const PlaneShape shape = plane_shape(view_.type, plane);
    std::vector<std::uint8_t> guards = memory_[plane];
    for (int y = 0; y < shape.rows; ++y) {
      std::fill_n(guards.begin() + (row_of(view_, plane, y) - memory_[plane].data()), shape.row_bytes, guard_value);
    }
    const auto changed = std::ranges::find_if(guards, [](std::uint8_t byte) { return byte != guard_value; });
    if (changed != guards.end()) {
      return testing::AssertionFailure() << "a byte outside plane " << plane << " of " << view_.type
                                         << " was written, at offset "
                                         << (changed - guards.begin()) -
                                                (row_of(view_, plane, 0) - memory_[plane].data());
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace test
}  // namespace framelane
