#include "io/still_encoder.hpp"

#include <turbojpeg.h>

#include <algorithm>
#include <cstring>

#include "image/layout.hpp"
#include "io/encoder.hpp"

namespace framelane::io {
namespace {

constexpr int jpeg_quality = 90;

const std::uint8_t* row_of(const View& frame, int plane, int y) {
  return frame.planes[plane].data + y * frame.planes[plane].stride;
}

/// TurboJPEG reads luma as far as subsampled chroma reaches, which is past the edge of an odd size.
std::vector<std::uint8_t> luma_repeated_to(const View& frame, Size padded) {
  const Size size = frame.type.size;
  std::vector<std::uint8_t> luma;
  luma.reserve(static_cast<std::size_t>(padded.width) * padded.height);
  for (int y = 0; y < padded.height; ++y) {
    const std::uint8_t* row = row_of(frame, 0, std::min(y, size.height - 1));
    luma.insert(luma.end(), row, row + size.width);
    luma.insert(luma.end(), padded.width - size.width, row[size.width - 1]);
  }
  return luma;
}

/// The JFIF header's two densities, which without a unit give only the pixels' shape. TurboJPEG cannot set them.
void set_jpeg_aspect(std::vector<std::uint8_t>& jpeg, Ratio aspect) {
  constexpr std::size_t densities = 14;
  AVRational shape{};
  av_reduce(&shape.num, &shape.den, aspect.numerator, aspect.denominator, 0xffff);
  const std::array bytes{shape.num >> 8, shape.num, shape.den >> 8, shape.den};
  std::ranges::transform(bytes, jpeg.begin() + densities, [](int value) { return static_cast<std::uint8_t>(value); });
}

std::vector<std::uint8_t> encode_jpeg(const Picture& picture, const std::string& output) {
  const View& frame = picture.frame;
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

  const std::unique_ptr<void, int (*)(tjhandle)> compressor(tjInitCompress(), tjDestroy);
  if (!compressor) throw std::bad_alloc();
  std::uint8_t* bytes = nullptr;
  unsigned long count = 0;
  const int status = tjCompressFromYUVPlanes(compressor.get(), planes.data(), size.width, strides.data(), size.height,
                                             sampling, &bytes, &count, jpeg_quality, TJFLAG_ACCURATEDCT);
  const std::unique_ptr<std::uint8_t, void (*)(std::uint8_t*)> owner(bytes, tjFree);
  if (status != 0) throw EncoderError(output, tjGetErrorStr2(compressor.get()));
  std::vector<std::uint8_t> jpeg(bytes, bytes + count);
  set_jpeg_aspect(jpeg, picture.tags.aspect);
  return jpeg;
}

Frame big_endian(const View& from) {
  Frame to(from.type);
  const PlaneShape shape = plane_shape(from.type, 0);
  for (int y = 0; y < shape.rows; ++y) {
    const std::uint8_t* in = row_of(from, 0, y);
    std::uint8_t* out = to.view().planes[0].data + y * to.view().planes[0].stride;
    for (std::size_t i = 0; i < shape.row_bytes; ++i) out[i] = in[i ^ 1];
  }
  return to;
}

std::vector<std::uint8_t> encode_lossless(const char* codec, const Encoder::Options& options, Picture picture,
                                          const std::string& output) {
  const FrameType type = picture.frame.type();
  const Layout& layout = layout_of(type.format);
  const Format grey = layout.bits > 8 ? Format::gray16le : Format::gray;
  AVPixelFormat format = ffmpeg::pixel_format_of(layout.model == Model::bayer ? grey : type.format);
  if (layout.bits > 8 && std::string_view(codec) != "tiff") {
    format = av_pix_fmt_swap_endianness(format);
    picture.frame = big_endian(picture.frame);
  }
  picture.tags.tick = picture.tags.rate = {};  // A still has no time, and some encoders refuse some time bases.
  const auto describe = [&](AVCodecContext& context) {
    ffmpeg::describe(type, picture.tags, context);
    context.pix_fmt = format;
  };
  Encoder encoder(codec, describe, options, output);
  std::vector<std::uint8_t> file;
  const auto store = [&](const AVPacket& packet) { file.assign(packet.data, packet.data + packet.size); };
  encoder.encode(picture.frame, 0, store);
  encoder.drain(store);
  return file;
}

}  // namespace

std::vector<std::uint8_t> encode_still(StillCodec codec, const Picture& picture, const std::string& output) {
  switch (codec) {
    case StillCodec::jpeg:
      break;
    case StillCodec::png:
      return encode_lossless("png", {{"pred", "paeth"}, {"compression_level", "3"}}, picture, output);
    case StillCodec::tiff:
      return encode_lossless("tiff", {}, picture, output);
    case StillCodec::pgm:
      return encode_lossless("pgm", {}, picture, output);
    case StillCodec::ppm:
      return encode_lossless("ppm", {}, picture, output);
  }
  return encode_jpeg(picture, output);
}

}  // namespace framelane::io
