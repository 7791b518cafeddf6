#include "io/sources/cameras/v4l2/stream.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "framelane/error.hpp"

namespace framelane::io::v4l2 {
namespace {

/// Enough to ride out a tenth of a second without the processor, at 60 frames a second.
constexpr std::uint32_t buffer_count = 8;

/// The argument of a request about one buffer, in whichever form the device takes.
class Request {
 public:
  Request(const Device& device, std::uint32_t index) {
    buffer.type = device.buffer_type();
    buffer.memory = V4L2_MEMORY_MMAP;
    buffer.index = index;
    if (!device.is_multi_planar()) return;
    buffer.m.planes = planes_.data();
    buffer.length = planes_.size();
  }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  /// The answer in the multi-planar form.
  [[nodiscard]] std::span<const v4l2_plane> planes() {
    if (V4L2_TYPE_IS_MULTIPLANAR(buffer.type)) {
      return {planes_.data(), std::min<std::size_t>(buffer.length, planes_.size())};
    }
    planes_[0].bytesused = buffer.bytesused;
    planes_[0].length = buffer.length;
    planes_[0].m.mem_offset = buffer.m.offset;
    return {planes_.data(), 1};
  }

  v4l2_buffer buffer{};

 private:
  std::array<v4l2_plane, VIDEO_MAX_PLANES> planes_{};
};

std::uint64_t nanoseconds_of(timeval time) {
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(time.tv_usec) * 1000;
}

}  // namespace

void Stream::Unmap::operator()(std::uint8_t* start) const { munmap(start, bytes); }

Stream::Stream(const Device& device) : device_(device) {
  v4l2_requestbuffers granted{};
  granted.count = buffer_count;
  granted.type = device.buffer_type();
  granted.memory = V4L2_MEMORY_MMAP;
  device.require(VIDIOC_REQBUFS, &granted, "start");
  if (granted.count == 0) device.fail("start", ENOMEM);
  for (std::uint32_t index = 0; index < granted.count; ++index) {
    buffers_.push_back(map(index));
    queue(index);
  }
  device.require(VIDIOC_STREAMON, &granted.type, "start");
}

std::vector<Stream::Mapping> Stream::map(std::uint32_t index) const {
  Request request(device_, index);
  device_.require(VIDIOC_QUERYBUF, &request.buffer, "start");
  std::vector<Mapping> mappings;
  for (const v4l2_plane& plane : request.planes()) {
    void* start = mmap(nullptr, plane.length, PROT_READ, MAP_SHARED, device_.descriptor(), plane.m.mem_offset);
    if (start == MAP_FAILED) device_.fail("map the buffers of", errno);  // NOLINT(performance-no-int-to-ptr)
    mappings.emplace_back(static_cast<std::uint8_t*>(start), Unmap{plane.length});
  }
  return mappings;
}

void Stream::queue(std::uint32_t index) {
  Request request(device_, index);
  device_.require(VIDIOC_QBUF, &request.buffer, "read");
}

std::optional<Stream::Buffer> Stream::take(std::chrono::milliseconds patience) {
  pollfd waiting{device_.descriptor(), POLLIN, 0};
  if (poll(&waiting, 1, static_cast<int>(patience.count())) < 0 && errno != EINTR) device_.fail("read", errno);
  if (waiting.revents == 0) return std::nullopt;

  Request request(device_, 0);
  const int error = device_.attempt(VIDIOC_DQBUF, &request.buffer);
  const Clock::time_point arrival = Clock::now();
  if (error == EAGAIN && waiting.revents == POLLIN) return std::nullopt;
  // EIO may pass, but it may also have swallowed a buffer, which only a new connection brings back.
  if (error == EAGAIN || error == EIO) {
    throw Error(fmt::format("cannot read {}: its driver has stopped streaming", device_.name()));
  }
  if (error != 0) device_.fail("read", error);

  const v4l2_buffer& filled = request.buffer;
  const std::span<const v4l2_plane> planes = request.planes();
  if (filled.index >= buffers_.size() || planes.size() != buffers_[filled.index].size()) device_.fail("read", EPROTO);
  const bool is_monotonic = (filled.flags & V4L2_BUF_FLAG_TIMESTAMP_MASK) == V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC;
  Buffer buffer{.index = filled.index,
                .stamp = {filled.sequence, nanoseconds_of(filled.timestamp), arrival, is_monotonic},
                .is_flagged_as_damaged = (filled.flags & V4L2_BUF_FLAG_ERROR) != 0};
  for (std::size_t p = 0; p < planes.size(); ++p) {
    const Mapping& mapping = buffers_[filled.index][p];
    const std::size_t end = std::min<std::size_t>(planes[p].bytesused, mapping.get_deleter().bytes);
    buffer.parts.emplace_back(mapping.get() + std::min<std::size_t>(planes[p].data_offset, end), mapping.get() + end);
  }
  return buffer;
}

}  // namespace framelane::io::v4l2
