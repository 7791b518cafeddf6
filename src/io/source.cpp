#include "io/source.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "image/layout.hpp"
#include "io/ffmpeg.hpp"

namespace framelane::io {
namespace {

constexpr std::string_view test_scene = "test:";

void refuse_stride(const Input& input) {
  if (input.stride != 0) throw UsageError("--stride describes raw input, together with --format and --size");
}

}  // namespace

std::unique_ptr<Source> open_source(const Input& input, const Selection& selection, Context& context) {
  refuse_url(input.path);
  if (input.size) check_size(input.size->width, input.size->height);
  if (input.fps && !(*input.fps >= 0.001 && *input.fps <= 100'000)) {
    throw UsageError(fmt::format("--fps must be from 0.001 to 100000, not {}", *input.fps));
  }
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
  if (input.path == test_scene) return {};
  return input.path == "-" ? "/dev/stdin" : input.path;
}

std::string stem_of(const Input& input) { return input.path == test_scene ? "test" : file_of(input).stem(); }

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

void refuse_url(std::string_view path) {
  const std::size_t end = path.find("://");
  if (end != std::string_view::npos && end + 1 == path.find('/')) {
    throw UsageError(
        fmt::format("{}:// is a network address; only files and pipes are supported", path.substr(0, end)));
  }
}

}  // namespace framelane::io
