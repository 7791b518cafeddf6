#include <fmt/format.h>

#include "image/layout.hpp"
#include "io/encoder.hpp"
#include "io/sink.hpp"

namespace framelane::io {
namespace {

std::string options_for(std::string_view codec) {
  // A quantiser scale of 2 is about quality 93 in libjpeg's terms.
  if (codec == "mjpeg") return fmt::format("flags=+qscale+bitexact:global_quality={}", 2 * FF_QP2LAMBDA);
  return codec == "png" ? "pred=paeth:compression_level=3" : "";
}

/// One picture a file.
class StillSink final : public Sink {
 public:
  StillSink(const char* codec, OutputPath& path) : codec_(codec), path_(path) {}

  void write(const Picture& picture) override {
    const FrameType& type = picture.frame.type();
    const Layout& layout = layout_of(type.format);
    const Format grey = layout.bits > 8 ? Format::gray16le : Format::gray;
    AVPixelFormat format = ffmpeg::pixel_format_of(layout.model == Model::bayer ? grey : type.format);
    Frame frame = picture.frame;
    if (layout.bits > 8 && std::string_view(codec_) != "tiff") {
      format = av_pix_fmt_swap_endianness(format);
      frame = big_endian(frame);
    }

    // A still has no time, and some encoders refuse some time bases.
    Tags tags = picture.tags;
    tags.tick = tags.rate = {};
    Encoder encoder({codec_, format, options_for(codec_)}, {frame, tags}, path_.name());
    const auto store = [&](const AVPacket& packet) {
      path_.begin(tags.index).write(std::span<const std::uint8_t>(packet.data, packet.size));
    };
    encoder.encode(frame, 0, store);
    encoder.drain(store);
    path_.end();
    if (path_.numbered()) path_.commit();
  }

  void finish() override {}

 private:
  Frame big_endian(const View& from) {
    Frame to = swapped_.take(from.type);
    const PlaneShape shape = plane_shape(from.type, 0);
    for (int y = 0; y < shape.rows; ++y) {
      const std::uint8_t* in = from.planes[0].data + y * from.planes[0].stride;
      std::uint8_t* out = to.view().planes[0].data + y * to.view().planes[0].stride;
      for (std::size_t i = 0; i < shape.row_bytes; ++i) out[i] = in[i ^ 1];
    }
    return to;
  }

  const char* codec_;
  OutputPath& path_;
  FramePool swapped_;
};

}  // namespace

std::unique_ptr<Sink> make_still_sink(const char* codec, OutputPath& path) {
  return std::make_unique<StillSink>(codec, path);
}

}  // namespace framelane::io
