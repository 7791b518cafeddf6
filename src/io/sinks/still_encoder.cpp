#include "io/sinks/still_encoder.hpp"

#include <algorithm>
#include <cstring>

#include "codec/jpeg.hpp"
#include "image/layout.hpp"
#include "io/sinks/encoder.hpp"

namespace framelane::io {
namespace {

const std::uint8_t* row_of(const View& frame, int plane, int y) {
  return frame.planes[plane].data + y * frame.planes[plane].stride;
}

std::vector<std::uint8_t> finish_jpeg(const Picture& picture) {
  const std::span<const std::uint8_t> bytes = picture.jpeg->bytes();
  std::vector<std::uint8_t> file(bytes.begin(), bytes.end());
  if (picture.tags.aspect.value() == 1) return file;  // It may be a Writer's caller's, with any header.
  AVRational shape{};
  av_reduce(&shape.num, &shape.den, picture.tags.aspect.numerator, picture.tags.aspect.denominator, 0xffff);
  codec::set_jpeg_aspect(file, shape.num, shape.den);
  return file;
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
  encoder.encode(picture.frame, {}, store);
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
  return finish_jpeg(picture);
}

}  // namespace framelane::io
