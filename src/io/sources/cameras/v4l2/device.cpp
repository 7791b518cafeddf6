#include "io/sources/cameras/v4l2/device.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "framelane/error.hpp"
#include "image/names.hpp"

namespace framelane::io::v4l2 {
namespace {

namespace fs = std::filesystem;

std::string reason(int error) {
  switch (error) {
    case EBUSY:
      return "another program is using it";
    case EACCES:
    case EPERM:
      return "permission denied; cameras usually belong to the group 'video', which you may need to join";
    case ENOENT:
      return "there is no such camera";
    case ENODEV:
    case ENXIO:
      return "it is disconnected";
    case ENOSPC:
      return "its USB bus lacks the bandwidth; try --format mjpeg, a lower --size or --fps, or another port";
    default:
      return std::generic_category().message(error);
  }
}

}  // namespace

Device::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

Device::Device(const std::string& path)
    : path_(path), name_(printable(path)), descriptor_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)) {
  if (descriptor() < 0) fail("open", errno);
  v4l2_capability about{};
  require(VIDIOC_QUERYCAP, &about, "open");
  model_ = text_of(about.card, sizeof about.card);

  const std::uint32_t abilities =
      (about.capabilities & V4L2_CAP_DEVICE_CAPS) != 0 ? about.device_caps : about.capabilities;
  if ((abilities & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) == 0) {
    throw UsageError((abilities & V4L2_CAP_META_CAPTURE) != 0
                         ? fmt::format("{} gives the metadata of {}, whose video is usually at the number before it",
                                       name_, quote(model_))
                         : fmt::format("{} is {}, which captures no video", name_, quote(model_)));
  }
  if ((abilities & V4L2_CAP_VIDEO_CAPTURE) == 0) buffer_type_ = V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;

  // A camera in use opens, and would take our controls. Asking for no buffers finds that out and changes nothing.
  v4l2_requestbuffers none{};
  none.type = buffer_type_;
  none.memory = V4L2_MEMORY_MMAP;
  const int error = attempt(VIDIOC_REQBUFS, &none);
  if (error == EINVAL || error == ENOTTY) {
    throw Error(fmt::format("cannot open {}: its driver does not stream through mapped buffers", name_));
  }
  if (error != 0) fail("open", error);
}

std::string Device::lasting_path() const {
  std::error_code error;
  if (fs::is_symlink(path_, error)) return {};  // The user has chosen how to know it.
  const fs::path node = fs::canonical(path_, error);
  if (error) return {};
  for (const char* folder : {"/dev/v4l/by-id", "/dev/v4l/by-path"}) {
    for (fs::directory_iterator link(folder, error); link != fs::directory_iterator(); link.increment(error)) {
      if (fs::canonical(*link, error) == node) return link->path();
    }
  }
  return {};
}

int Device::attempt(unsigned long request, void* argument) const {
  while (ioctl(descriptor(), request, argument) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

void Device::require(unsigned long request, void* argument, std::string_view action) const {
  if (const int error = attempt(request, argument)) fail(action, error);
}

bool Device::ask(unsigned long request, void* argument) const {
  const int error = attempt(request, argument);
  if (error != 0 && error != EINVAL && error != ENOTTY && error != ENODATA) fail("query", error);
  return error == 0;
}

void Device::fail(std::string_view action, int error) const {
  throw Error(fmt::format("cannot {} {}: {}", action, name_, reason(error)));
}

std::string text_of(const void* array, std::size_t size) {
  const auto* letters = static_cast<const char*>(array);
  return printable({letters, strnlen(letters, size)});
}

}  // namespace framelane::io::v4l2
