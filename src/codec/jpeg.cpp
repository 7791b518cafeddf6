#include "codec/jpeg.hpp"

#include <fmt/format.h>
#include <turbojpeg.h>

#include <algorithm>
#include <memory>

#include "framelane/error.hpp"
#include "image/layout.hpp"

namespace framelane::codec {
namespace {

using Bytes = std::span<const std::uint8_t>;
using Handle = std::unique_ptr<void, int (*)(tjhandle)>;

Handle own(tjhandle handle) {
  if (handle == nullptr) throw std::bad_alloc();
  return {handle, tjDestroy};
}

enum Marker : std::uint8_t {
  frame_header = 0xc0,
  huffman_table = 0xc4,
  scan_header = 0xda,
  steps_table = 0xdb,
  restart_interval = 0xdd
};

/// TurboJPEG reads luma as far as subsampled chroma reaches, which is past the edge of an odd size.
std::vector<std::uint8_t> luma_repeated_to(const View& frame, Size padded) {
  const Size size = frame.type.size;
  std::vector<std::uint8_t> luma;
  luma.reserve(static_cast<std::size_t>(padded.width) * padded.height);
  for (int y = 0; y < padded.height; ++y) {
    const std::uint8_t* row = frame.planes[0].data + std::min(y, size.height - 1) * frame.planes[0].stride;
    luma.insert(luma.end(), row, row + size.width);
    luma.insert(luma.end(), padded.width - size.width, row[size.width - 1]);
  }
  return luma;
}

void put_words(std::span<std::uint8_t> bytes, std::initializer_list<int> words) {
  auto next = bytes.begin();
  for (const int word : words) {
    *next++ = static_cast<std::uint8_t>(word >> 8);
    *next++ = static_cast<std::uint8_t>(word);
  }
}

/// A table lists how many codes there are of each length, and then their symbols in the codes' order.
JpegCoding::Codes codes_of(Bytes table) {
  constexpr int longest = 16;
  JpegCoding::Codes codes{};
  auto symbol = table.begin() + longest;
  unsigned bits = 0;
  for (int length = 1; length <= longest; ++length, bits <<= 1) {
    for (int i = 0; i < table[length - 1]; ++i) codes[*symbol++] = {bits++, length};
  }
  return codes;
}

}  // namespace

std::vector<std::uint8_t> compress_jpeg(const View& frame, int quality) {
  const Size size = frame.type.size;
  const Layout& layout = layout_of(frame.type.format);
  const int sampling = layout.model == Model::gray ? TJSAMP_GRAY
                       : layout.half_height        ? TJSAMP_420
                       : layout.half_width         ? TJSAMP_422
                                                   : TJSAMP_444;
  std::array<const std::uint8_t*, 3> planes{};
  std::array<int, 3> strides{};
  for (int p = 0; p < plane_count(frame.type.format); ++p) {
    planes[p] = frame.planes[p].data;
    strides[p] = static_cast<int>(frame.planes[p].stride);
  }
  std::vector<std::uint8_t> luma;
  const Size padded{tjPlaneWidth(0, size.width, sampling), tjPlaneHeight(0, size.height, sampling)};
  if (padded != size) {
    luma = luma_repeated_to(frame, padded);
    planes[0] = luma.data();
    strides[0] = padded.width;
  }

  const Handle compressor = own(tjInitCompress());
  std::uint8_t* bytes = nullptr;
  unsigned long count = 0;
  const int status = tjCompressFromYUVPlanes(compressor.get(), planes.data(), size.width, strides.data(), size.height,
                                             sampling, &bytes, &count, quality, TJFLAG_ACCURATEDCT);
  const std::unique_ptr<std::uint8_t, void (*)(std::uint8_t*)> owner(bytes, tjFree);
  if (status != 0) throw Error(fmt::format("cannot encode JPEG: {}", tjGetErrorStr2(compressor.get())));
  return {bytes, bytes + count};
}

FrameType jpeg_type(Bytes file) {
  const Handle decompressor = own(tjInitDecompress());
  Size size;
  int sampling = 0;
  int space = 0;
  if (tjDecompressHeader3(decompressor.get(), file.data(), file.size(), &size.width, &size.height, &sampling, &space) !=
      0) {
    throw UsageError(fmt::format("these bytes are not a JPEG file: {}", tjGetErrorStr2(decompressor.get())));
  }
  check_size(size.width, size.height);
  const Format format = sampling == TJSAMP_GRAY  ? Format::gray
                        : sampling == TJSAMP_420 ? Format::yuv420p
                        : sampling == TJSAMP_422 ? Format::yuv422p
                                                 : Format::yuv444p;
  return {format, size, {Matrix::bt601, Range::full, Siting::centre}};
}

void decompress_jpeg(Bytes file, const View& rgb) {
  const Handle decompressor = own(tjInitDecompress());
  const int status =
      tjDecompress2(decompressor.get(), file.data(), file.size(), rgb.planes[0].data, rgb.type.size.width,
                    static_cast<int>(rgb.planes[0].stride), rgb.type.size.height, TJPF_RGB, TJFLAG_ACCURATEDCT);
  if (status != 0) throw Error(fmt::format("cannot decode JPEG: {}", tjGetErrorStr2(decompressor.get())));
}

std::size_t most_jpeg_bytes(const FrameType& type) {
  // 22 bits of DC and 63 times 26 of AC, each byte of which may be stuffed, and a restart marker.
  constexpr std::size_t block_bytes = 2 * 208 + 2;
  constexpr std::size_t header_bytes = 1024;
  // Whole MCUs of 16 pixels a side cover those of any sampling.
  const FrameType whole_mcus{type.format, {(type.size.width + 15) / 16 * 16, (type.size.height + 15) / 16 * 16}};
  return packed_bytes(whole_mcus) / 64 * block_bytes + header_bytes;
}

void set_jpeg_aspect(std::span<std::uint8_t> file, int width, int height) {
  // JFIF's two densities, which without a unit give only the pixels' shape.
  constexpr std::size_t densities = 14;
  put_words(file.subspan(densities), {width, height});
}

// The header and tables are those of a tiny picture from libjpeg, so that both encoders' files agree in them.
JpegCoding jpeg_coding(const FrameType& type, int quality, int interval) {
  const std::array<std::uint8_t, 12> pixels{};
  std::vector<std::uint8_t> file = compress_jpeg(View::of({type.format, {2, 2}}, pixels.data()), quality);
  JpegCoding coding;
  for (std::size_t at = 2;;) {
    const std::uint8_t marker = file.at(at + 1);
    const std::span body(&file.at(at + 4), (file[at + 2] << 8 | file[at + 3]) - 2);
    const std::size_t table = body[0] & 1;
    if (marker == frame_header) put_words(body.subspan(1), {type.size.height, type.size.width});
    if (marker == steps_table) std::copy_n(&body[1], 64, coding.steps.at(table).begin());
    if (marker == huffman_table) (body[0] < 0x10 ? coding.dc : coding.ac).at(table) = codes_of(body.subspan(1));
    const std::size_t end = at + 4 + body.size();
    if (marker == scan_header) {
      std::array<std::uint8_t, 6> restarts{};
      put_words(restarts, {0xff00 | restart_interval, 4, interval});
      file.resize(end);
      file.insert(file.begin() + static_cast<std::ptrdiff_t>(at), restarts.begin(), restarts.end());
      coding.header = std::move(file);
      return coding;
    }
    at = end;
  }
}

}  // namespace framelane::codec
