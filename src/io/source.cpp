#include "io/source.hpp"

#include <fmt/format.h>

#include <cctype>

#include "image/layout.hpp"
#include "io/ffmpeg.hpp"

namespace framelane::io {
namespace {

constexpr std::string_view test_scene = "test:";

bool is_raw(const Input& input) {
  const std::string extension = extension_of(input.path);
  if (extension == ".raw" || extension == ".yuv") return true;
  const std::string_view container = ffmpeg::container_named(extension);
  return input.size && (container.empty() || container == "rawvideo");
}

}  // namespace

std::unique_ptr<Source> open_source(const Input& input, bool endless, Context& context) {
  refuse_url(input.path);
  if (input.size) check_size(input.size->width, input.size->height);
  if (input.fps && !(*input.fps >= 0.001 && *input.fps <= 100'000)) {
    throw UsageError(fmt::format("--fps must be from 0.001 to 100000, not {}", *input.fps));
  }
  if (input.path != test_scene && is_raw(input)) return open_raw(input, context);
  if (input.stride != 0) throw UsageError("--stride describes raw input, together with --format and --size");
  return input.path == test_scene ? open_test_scene(input, endless) : open_media(input, context);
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

void refuse_url(std::string_view path) {
  const std::size_t end = path.find("://");
  if (end != std::string_view::npos && end + 1 == path.find('/')) {
    throw UsageError(
        fmt::format("{}:// is a network address; only files and pipes are supported", path.substr(0, end)));
  }
}

}  // namespace framelane::io
