#include "io/sources/exif.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

namespace framelane::io {
namespace {

using namespace std::string_view_literals;
using Offset = std::int64_t;

constexpr int compression_tag = 0x0103;
constexpr int orientation_tag = 0x0112;

constexpr std::string_view exif_mark = "Exif\0\0"sv;
constexpr std::string_view big_endian_tiff = "MM\0*"sv;
constexpr std::string_view little_endian_tiff = "II*\0"sv;

/// Reads anywhere in a file. Past its end all is zero, and `good` is false from then on.
class Bytes {
 public:
  explicit Bytes(const std::filesystem::path& path) : file_(path, std::ios::binary) {}

  [[nodiscard]] bool good() const { return file_.good(); }
  [[nodiscard]] bool has(Offset at, std::string_view text) { return read(at, text.size()) == text; }

  [[nodiscard]] Offset number(Offset at, std::size_t size, bool big_endian = true) {
    std::string bytes = read(at, size);
    if (!big_endian) std::ranges::reverse(bytes);
    Offset value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

 private:
  std::string read(Offset at, std::size_t size) {
    std::string bytes(size, '\0');
    file_.seekg(at).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  std::ifstream file_;
};

std::optional<Offset> find_in_jpeg(Bytes& file) {
  constexpr int app1 = 0xE1;
  constexpr int start_of_scan = 0xDA;
  for (Offset at = 2; file.has(at, "\xFF");) {
    const Offset marker = file.number(at + 1, 1);
    if (marker == start_of_scan) break;
    if (marker == app1 && file.has(at + 4, exif_mark)) return at + 4;
    at += marker == 0xFF ? 1 : 2 + file.number(at + 2, 2);
  }
  return std::nullopt;
}

std::optional<Offset> find_in_png(Bytes& file) {
  for (Offset at = 8; file.good() && !file.has(at + 4, "IEND"); at += 12 + file.number(at, 4)) {
    if (file.has(at + 4, "eXIf")) return at + 8;
  }
  return std::nullopt;
}

std::optional<Offset> find_in_webp(Bytes& file) {
  for (Offset at = 12; file.good(); at += 8 + (file.number(at + 4, 4, false) + 1) / 2 * 2) {
    if (file.has(at, "EXIF")) return at + 8;
  }
  return std::nullopt;
}

/// EXIF data is laid out as a TIFF file, so in one of those it starts at once.
std::optional<Offset> find_exif(Bytes& file) {
  if (file.has(0, "\xFF\xD8")) return find_in_jpeg(file);
  if (file.has(0, "\x89PNG")) return find_in_png(file);
  return file.has(8, "WEBP") ? find_in_webp(file) : 0;
}

/// The whole number that the first directory has under this tag, or else zero.
Offset entry_of(Bytes& file, Offset start, int tag) {
  constexpr int long_type = 4;
  if (file.has(start, exif_mark)) start += std::ssize(exif_mark);
  const bool big = file.has(start, big_endian_tiff);
  if (!big && !file.has(start, little_endian_tiff)) return 0;
  const Offset directory = start + file.number(start + 4, 4, big);
  const Offset entries = file.number(directory, 2, big);
  for (Offset at = directory + 2; at < directory + 2 + 12 * entries; at += 12) {
    if (file.number(at, 2, big) != tag) continue;
    return file.number(at + 8, file.number(at + 2, 2, big) == long_type ? 4 : 2, big);
  }
  return 0;
}

}  // namespace

std::optional<Orientation> exif_orientation(const std::filesystem::path& path) {
  static constexpr std::array<Orientation, 8> orientations{{{},
                                                            {.mirror_x = true},
                                                            {.mirror_x = true, .mirror_y = true},
                                                            {.mirror_y = true},
                                                            {.transpose = true},
                                                            {.transpose = true, .mirror_x = true},
                                                            {.transpose = true, .mirror_x = true, .mirror_y = true},
                                                            {.transpose = true, .mirror_y = true}}};
  Bytes file(path);
  const std::optional<Offset> start = find_exif(file);
  const Offset entry = start ? entry_of(file, *start, orientation_tag) : 0;
  return entry >= 1 && entry <= std::ssize(orientations) ? std::optional(orientations[entry - 1]) : std::nullopt;
}

bool is_tiff_of_jpeg(const std::filesystem::path& path) {
  constexpr int old_jpeg = 6;
  constexpr int jpeg = 7;
  Bytes file(path);
  const Offset compression = entry_of(file, 0, compression_tag);
  return compression == old_jpeg || compression == jpeg;
}

}  // namespace framelane::io
