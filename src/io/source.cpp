#include "io/source.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cctype>
#include <set>

#include "image/layout.hpp"
#include "io/address.hpp"
#include "io/ffmpeg.hpp"
#include "io/sources/cameras/cameras.hpp"

namespace framelane::io {
namespace {

constexpr std::string_view test_scene = "test:";

bool is_aravis(std::string_view path) { return path.starts_with("aravis:"); }

/// By its name too, so that a camera that has been unplugged is still taken for one.
bool is_v4l2(const std::string& path) {
  constexpr unsigned video_devices = 81;
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return S_ISCHR(status.st_mode) && major(status.st_rdev) == video_devices;
  return path.starts_with("/dev/video") || path.starts_with("/dev/v4l/");
}

void refuse_stride(const Input& input) {
  if (input.stride != 0) throw UsageError("--stride describes raw input, together with --format and --size");
}

}  // namespace

bool is_camera(const Input& input) { return is_v4l2(input.path) || is_aravis(input.path) || is_rtsp(input.path); }

std::unique_ptr<Source> open_source(const Input& input, const Selection& selection, Context& context) {
  if (input.size) check_size(input.size->width, input.size->height);
  if (input.fps) check_fps(*input.fps);
  if (is_camera(input)) refuse_stride(input);
  if (is_v4l2(input.path)) return open_v4l2(input, context);
  if (input.motion_jpeg) throw UsageError("--format mjpeg chooses the mode of a V4L2 camera");
  if (is_aravis(input.path)) return open_aravis(input, context);
  if (!input.controls.empty()) throw UsageError("--control is for V4L2 and Aravis cameras");
  if (is_rtsp(input.path)) return open_media(input, context);
  if (const Listing* listing = context.listing(input)) return open_listing(input, *listing, selection, context);
  if (input.path != test_scene) return open_file(input, context);
  refuse_stride(input);
  return open_test_scene(input, selection.frames || selection.loop || input.live);
}

std::unique_ptr<Source> open_file(const Input& input, Context& context) {
  if (is_raw(input)) return open_raw(input, context);
  refuse_stride(input);
  return is_named_as_still(input.path) && file_id(input.path) ? open_still(input, context) : open_media(input, context);
}

Format format_on_host(const View& frame) {
  return frame.memory == Memory::device ? planar(frame.type.format) : frame.type.format;
}

std::filesystem::path file_of(const Input& input) {
  if (input.path == test_scene || is_camera(input)) return {};
  return input.path == "-" ? "/dev/stdin" : input.path;
}

std::string stem_of(const Input& input) {
  if (is_camera(input)) return "camera";
  return input.path == test_scene ? "test" : file_of(input).stem();
}

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

bool is_raw(const Input& input) {
  const std::string extension = extension_of(input.path);
  if (extension == ".raw" || extension == ".yuv") return true;
  const std::string_view container = ffmpeg::container_named(extension);
  return input.size && !is_named_as_still(input.path) && (container.empty() || container == "rawvideo");
}

bool is_named_as_still(const std::filesystem::path& path) {
  static const std::set<std::string_view> extensions{".avif", ".bmp",  ".dpx", ".exr", ".gif", ".jfif", ".jp2",
                                                     ".jpe",  ".jpeg", ".jpg", ".jxl", ".pam", ".pbm",  ".pgm",
                                                     ".png",  ".pnm",  ".ppm", ".qoi", ".tif", ".tiff", ".webp"};
  return extensions.contains(extension_of(path));
}

void check_fps(double fps) {
  if (fps >= 0.001 && fps <= 100'000) return;
  throw UsageError(fmt::format("--fps must be from 0.001 to 100000, not {}", fps));
}

void check_declared_size(std::string_view name, std::int64_t width, std::int64_t height) {
  try {
    check_size(width, height);
  } catch (const UsageError& error) {  // The fault is the file's, not the command's.
    throw Error(fmt::format("cannot read {}: {}", name, error.what()));
  }
}

std::string describe_damage(std::string_view name, std::string_view cause, bool has_frames) {
  if (cause.empty()) return {};
  if (!has_frames) return fmt::format("cannot decode {}: {}", name, cause);
  return fmt::format("{} is damaged or cut short: {}", name, cause);
}

}  // namespace framelane::io
