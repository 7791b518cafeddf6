#include "cameras/webcam_stand_in.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdarg>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <thread>

namespace framelane::test {
namespace {

constexpr std::uint32_t buffer_bytes = 1 << 20;
/// Fewer than are asked for.
constexpr std::uint32_t most_buffers = 3;

WebcamStandIn* plugged_in = nullptr;

v4l2_fract interval_of(double fps) { return {static_cast<std::uint32_t>(std::lround(1e7 / fps)), 10'000'000}; }

void describe(const WebcamStandIn::Mode& mode, v4l2_pix_format& format) {
  format = {};
  format.pixelformat = mode.fourcc;
  format.width = mode.size.width;
  format.height = mode.size.height;
  format.field = V4L2_FIELD_NONE;
  format.colorspace = V4L2_COLORSPACE_SRGB;
}

template <class Array>
void set_text(Array& array, std::string_view text) {
  std::memset(array, 0, sizeof array);
  std::memcpy(array, text.data(), text.size());
}

}  // namespace

WebcamStandIn::WebcamStandIn() : memory_(memfd_create("webcam", MFD_CLOEXEC)) {
  if (ftruncate(memory_, off_t{most_buffers} * buffer_bytes) != 0) throw std::runtime_error("cannot make buffers");
  plugged_in = this;
}

WebcamStandIn::~WebcamStandIn() {
  plugged_in = nullptr;
  close(memory_);
}

int WebcamStandIn::open() {
  errno = open_error;
  return open_error != 0 ? -1 : fcntl(memory_, F_DUPFD_CLOEXEC, 0);
}

bool WebcamStandIn::owns(int descriptor) const {
  struct stat theirs {};
  struct stat ours {};
  return fstat(descriptor, &theirs) == 0 && fstat(memory_, &ours) == 0 && theirs.st_dev == ours.st_dev &&
         theirs.st_ino == ours.st_ino;
}

int WebcamStandIn::ioctl(unsigned long request, void* argument) {
  errno = errors.contains(request) ? errors[request] : answer(request, argument);
  return errno == 0 ? 0 : -1;
}

int WebcamStandIn::answer(unsigned long request, void* argument) {
  auto* const format = static_cast<v4l2_format*>(argument);
  auto* const parameters = static_cast<v4l2_streamparm*>(argument);
  auto* const buffer = static_cast<v4l2_buffer*>(argument);
  switch (request) {
    case VIDIOC_QUERYCAP: {
      auto& about = *static_cast<v4l2_capability*>(argument);
      set_text(about.card, "Web\x1b[2Jcam");
      about.capabilities = V4L2_CAP_DEVICE_CAPS | V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_META_CAPTURE | V4L2_CAP_STREAMING;
      about.device_caps = abilities;
      return 0;
    }
    case VIDIOC_ENUM_FMT:
      return list_format(*static_cast<v4l2_fmtdesc*>(argument));
    case VIDIOC_ENUM_FRAMESIZES:
      return list_size(*static_cast<v4l2_frmsizeenum*>(argument));
    case VIDIOC_ENUM_FRAMEINTERVALS:
      return list_interval(*static_cast<v4l2_frmivalenum*>(argument));
    case VIDIOC_TRY_FMT:
      describe(nearest(format->fmt.pix), format->fmt.pix);
      return 0;
    case VIDIOC_S_FMT:
      mode = nearest(format->fmt.pix);
      [[fallthrough]];
    case VIDIOC_G_FMT:
      describe(mode, format->fmt.pix);
      return 0;
    case VIDIOC_S_PARM:  // Each mode has one rate.
    case VIDIOC_G_PARM:
      parameters->parm.capture.timeperframe = interval_of(mode.fps);
      return 0;
    case VIDIOC_QUERY_EXT_CTRL:
      return list_control(*static_cast<v4l2_query_ext_ctrl*>(argument));
    case VIDIOC_S_EXT_CTRLS: {
      const v4l2_ext_control control = *static_cast<v4l2_ext_controls*>(argument)->controls;
      const std::uint32_t id = control.id;
      if (id == V4L2_CID_EXPOSURE_ABSOLUTE && controls[V4L2_CID_EXPOSURE_AUTO] != V4L2_EXPOSURE_MANUAL) return EACCES;
      controls.at(id) = control.value;
      return 0;
    }
    case VIDIOC_REQBUFS: {
      std::uint32_t& count = static_cast<v4l2_requestbuffers*>(argument)->count;
      count = std::min(count, most_buffers);
      queued_.clear();
      return 0;
    }
    case VIDIOC_QUERYBUF:
      buffer->length = buffer_bytes;
      buffer->m.offset = buffer->index * buffer_bytes;
      return buffer->index < most_buffers ? 0 : EINVAL;
    case VIDIOC_QBUF:
      // What a frame that was not copied out in time would become.
      if (fallocate(memory_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, off_t{buffer->index} * buffer_bytes,
                    buffer_bytes) != 0) {
        return errno;
      }
      queued_.push_back(buffer->index);
      return 0;
    case VIDIOC_DQBUF:
      return dequeue(*buffer);
    case VIDIOC_STREAMON:
      return 0;
    default:
      return ENOTTY;
  }
}

int WebcamStandIn::list_format(v4l2_fmtdesc& entry) const {
  std::vector<std::uint32_t> fourccs;
  for (const Mode& offered : modes) {
    if (fourccs.empty() || fourccs.back() != offered.fourcc) fourccs.push_back(offered.fourcc);
  }
  if (entry.index >= fourccs.size()) return EINVAL;
  entry.pixelformat = fourccs[entry.index];
  return 0;
}

int WebcamStandIn::list_size(v4l2_frmsizeenum& entry) const {
  std::vector<Mode> fitting = modes;
  std::erase_if(fitting, [&](const Mode& offered) { return offered.fourcc != entry.pixel_format; });
  if (entry.index >= fitting.size()) return EINVAL;
  entry.type = V4L2_FRMSIZE_TYPE_DISCRETE;
  entry.discrete.width = fitting[entry.index].size.width;
  entry.discrete.height = fitting[entry.index].size.height;
  return 0;
}

int WebcamStandIn::list_interval(v4l2_frmivalenum& entry) const {
  const Size size{static_cast<int>(entry.width), static_cast<int>(entry.height)};
  for (const Mode& offered : modes) {
    if (entry.index > 0 || offered.fourcc != entry.pixel_format || offered.size != size) continue;
    entry.type = V4L2_FRMIVAL_TYPE_DISCRETE;
    entry.discrete = interval_of(offered.fps);
    return 0;
  }
  return EINVAL;
}

WebcamStandIn::Mode WebcamStandIn::nearest(const v4l2_pix_format& wanted) const {
  return std::ranges::min(modes, {}, [&](const Mode& offered) {
    return std::pair(offered.fourcc != wanted.pixelformat,
                     std::abs(offered.size.width - static_cast<int>(wanted.width)));
  });
}

int WebcamStandIn::list_control(v4l2_query_ext_ctrl& entry) const {
  const auto next = controls.upper_bound(entry.id & ~V4L2_CTRL_FLAG_NEXT_CTRL);
  if (next == controls.end()) return EINVAL;
  entry = {};
  entry.id = next->first;
  entry.type = V4L2_CTRL_TYPE_INTEGER;
  entry.maximum = 2000;
  entry.step = 1;
  const bool is_exposure = entry.id == V4L2_CID_EXPOSURE_ABSOLUTE;
  set_text(entry.name, is_exposure ? "Exposure Time, Absolute" : entry.id == V4L2_CID_GAIN ? "Gain" : "Auto Exposure");
  if (is_exposure && controls.at(V4L2_CID_EXPOSURE_AUTO) != V4L2_EXPOSURE_MANUAL) entry.flags = V4L2_CTRL_FLAG_INACTIVE;
  return 0;
}

int WebcamStandIn::dequeue(v4l2_buffer& buffer) {
  if (frames.empty() || queued_.empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // Since polling a file never waits.
    return EAGAIN;
  }
  buffer.index = queued_.front();
  buffer.bytesused = frames.front().size();
  if (pwrite(memory_, frames.front().data(), buffer.bytesused, off_t{buffer.index} * buffer_bytes) < 0) return errno;
  buffer.sequence = sequence_++;
  const std::int64_t microseconds = std::llround(sequence_ * 1e6 / mode.fps);
  buffer.timestamp = {microseconds / 1'000'000, microseconds % 1'000'000};
  queued_.pop_front();
  frames.pop_front();
  return 0;
}

}  // namespace framelane::test

// The linker sends this program's own calls here.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int __real_open(const char* path, int flags, ...);
int __real_ioctl(int descriptor, unsigned long request, ...);

int __wrap_open(const char* path, int flags, ...) {
  using framelane::test::plugged_in;
  if (plugged_in != nullptr && std::string_view(path) == plugged_in->path) return plugged_in->open();
  std::va_list rest;
  va_start(rest, flags);
  const mode_t permissions = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return __real_open(path, flags, permissions);
}

int __wrap_ioctl(int descriptor, unsigned long request, ...) {
  using framelane::test::plugged_in;
  std::va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  return plugged_in != nullptr && plugged_in->owns(descriptor) ? plugged_in->ioctl(request, argument)
                                                               : __real_ioctl(descriptor, request, argument);
}
}
// NOLINTEND(readability-identifier-naming)
