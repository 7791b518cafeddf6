// Four bytes for a format, a size and the padding of a row, and then a raw file.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "framelane/framelane.hpp"
#include "fuzz/targets.hpp"
#include "image/layout.hpp"
#include "support/frames.hpp"

namespace framelane::test {
namespace {

using Result = FuzzTarget::Result;
using Bytes = std::vector<std::uint8_t>;

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : descriptor_(memfd_create("raw", 0)) {
    EXPECT_EQ(write(descriptor_, bytes.data(), bytes.size()), std::ssize(bytes));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

std::size_t frame_bytes(const FrameType& type, std::ptrdiff_t stride) {
  std::size_t bytes = 0;
  for (int plane = 0; plane < plane_count(type.format); ++plane) {
    bytes += plane_strides(type, stride).at(plane) * plane_shape(type, plane).rows;
  }
  return bytes;
}

/// Those are not passed on.
bool has_spare_bits(const FrameType& type) {
  using enum Format;
  const bool ends_in_half_a_pair = type.size.width % 2 != 0 && (type.format == yuyv422 || type.format == uyvy422);
  return ends_in_half_a_pair || type.format == p010le || type.format == rgb0 || type.format == bgr0;
}

/// `bytes` ends with the last row, so that a sanitizer sees any read past it.
void check_unpacking(const FrameType& type, const Bytes& bytes) {
  const View frame = View::of(type, bytes.data());
  const auto converted = [&](Format format, bool fuse) {
    return Pipeline(fmt::format("convert {}", name(format)), {.threads = 1, .fuse = fuse})(frame);
  };
  // Words may hold more bits than their format has.
  EXPECT_TRUE(same_pixels(converted(Format::rgb24, true), converted(Format::rgb24, false)));
  // Only whole groups have no spare bits.
  if (unpacked(type.format) != type.format && type.size.width % 4 == 0) {
    EXPECT_EQ(bytes_of(packed(converted(unpacked(type.format), true), type.format)), bytes);
  }
}

Result check(std::string_view bytes) {
  static const std::vector<Format> all = formats();
  const Format format = all[take_byte(bytes) % all.size()];
  const FrameType type{format, {1 + take_byte(bytes), 1 + take_byte(bytes) % 4}};
  const int padding = take_byte(bytes);
  const std::size_t stride = plane_shape(type, 0).row_bytes + padding % 8;
  const std::size_t length = frame_bytes(type, static_cast<std::ptrdiff_t>(stride));
  // Few files would fit by chance, so most are made to.
  std::string file(bytes);
  if (padding < 192) file.resize(length * (1 + padding / 128), file.empty() ? '\xff' : file.back());

  const MemoryFile memory(file);
  Reader reader({.path = memory.path(), .format = format, .size = type.size, .stride = stride});
  if (file.empty() || file.size() % length != 0) {
    EXPECT_THROW(std::ignore = reader.next(), Error);
    return Result::refused;
  }
  for (std::size_t at = 0; at < std::min(file.size(), 2 * length); at += length) {
    const Bytes expected = bytes_of(View::of(type, &file[at], static_cast<std::ptrdiff_t>(stride)));
    const std::optional<StampedFrame> read = reader.next();
    EXPECT_TRUE(read && (bytes_of(read->frame) == expected || has_spare_bits(type))) << type;
    check_unpacking(type, {expected.begin(), expected.end()});
  }
  return Result::accepted;
}

std::vector<std::string> seeds() {
  std::vector<std::string> all;
  for (const Format format : formats()) {
    const Bytes noise = bytes_of(random_frame({Format::gray, {200, 1}}));
    all.push_back(std::string{static_cast<char>(format), 67, 1, 3} + std::string(noise.begin(), noise.end()));
  }
  return all;
}

}  // namespace

const FuzzTarget raw_target{"raw", check, seeds};

}  // namespace framelane::test
