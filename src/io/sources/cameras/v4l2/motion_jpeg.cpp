#include "io/sources/cameras/v4l2/motion_jpeg.hpp"

#include <algorithm>
#include <vector>

#include "codec/jpeg.hpp"
#include "framelane/error.hpp"
#include "io/coded.hpp"
#include "io/sources/cameras/cameras.hpp"

namespace framelane::io::v4l2 {
namespace {

using ffmpeg::own;
using Jpeg = std::span<const std::uint8_t>;

constexpr std::size_t marker_bytes = 2;

/// The segments that hold its Huffman tables, one after another.
std::vector<std::uint8_t> huffman_tables(Jpeg jpeg) {
  constexpr std::uint8_t huffman_table = 0xc4;
  constexpr std::uint8_t scan_header = 0xda;
  std::vector<std::uint8_t> tables;
  std::size_t at = marker_bytes;
  while (at + 4 <= jpeg.size() && jpeg[at] == 0xff && jpeg[at + 1] != scan_header) {
    const std::size_t end = std::min(jpeg.size(), at + marker_bytes + (jpeg[at + 2] << 8 | jpeg[at + 3]));
    if (jpeg[at + 1] == huffman_table) tables.insert(tables.end(), jpeg.data() + at, jpeg.data() + end);
    at = end;
  }
  return tables;
}

/// After the first marker, and after the JFIF or AVI1 segment that must follow it directly.
std::size_t place_for_tables(Jpeg jpeg) {
  constexpr std::uint8_t application_0 = 0xe0;
  const bool has_label = jpeg.size() >= 6 && jpeg[3] == application_0;
  return std::min(jpeg.size(), has_label ? 2 * marker_bytes + (jpeg[4] << 8 | jpeg[5]) : marker_bytes);
}

}  // namespace

MotionJpeg::MotionJpeg(Size size) : size_(size) {
  const AVCodec* decoder = avcodec_find_decoder(AV_CODEC_ID_MJPEG);
  if (decoder == nullptr) throw Error("this FFmpeg has no decoder for Motion JPEG");
  codec_ = own(avcodec_alloc_context3(decoder));
  codec_->opaque = &log_;
  codec_->pkt_timebase = ffmpeg::rational(camera_tick);
  codec_->err_recognition = AV_EF_EXPLODE;  // Otherwise what is missing of a frame is left from an earlier one.
  constexpr int alignment = 128;
  codec_->max_pixels = std::int64_t{size.width + alignment} * (size.height + alignment);
  if (const int status = avcodec_open2(codec_.get(), decoder, nullptr); status < 0) {
    throw Error("cannot decode Motion JPEG: " + log_.cause(status));
  }
}

ffmpeg::Owned<AVPacket> MotionJpeg::packet_of(Jpeg bytes) {
  static const std::vector<std::uint8_t> standard_tables =
      huffman_tables(codec::jpeg_coding({Format::yuv420p, {16, 16}}, 90, 1).header);
  const Jpeg added = huffman_tables(bytes).empty() ? Jpeg(standard_tables) : Jpeg();
  const std::size_t place = place_for_tables(bytes);

  ffmpeg::Owned<AVPacket> packet = own(av_packet_alloc());
  if (av_new_packet(packet.get(), static_cast<int>(bytes.size() + added.size())) < 0) throw std::bad_alloc();
  std::uint8_t* next = packet->data;
  for (const Jpeg piece : {bytes.first(place), added, bytes.subspan(place)}) next = std::ranges::copy(piece, next).out;
  packet->pts = 0;
  packet->dts = 0;
  packet->flags = AV_PKT_FLAG_KEY;
  return packet;
}

std::optional<Picture> MotionJpeg::decode(ffmpeg::Owned<AVPacket> packet, FramePool& frames) {
  const ffmpeg::Log::Listening listening(log_);
  ffmpeg::Owned<AVFrame> decoded = own(av_frame_alloc());
  if (avcodec_send_packet(codec_.get(), packet.get()) < 0 || avcodec_receive_frame(codec_.get(), decoded.get()) < 0 ||
      Size{decoded->width, decoded->height} != size_) {
    return std::nullopt;
  }
  const Frame imported = importer_.import(std::move(decoded), {}, frames);
  Frame frame = frames.take(imported.type());
  copy(imported, frame);

  auto coded = std::make_shared<Coded>();
  coded->parameters = parameters();
  coded->packets.push_back({.data = std::move(packet), .is_cut = true});
  return Picture{.frame = std::move(frame), .tags = {}, .coded = std::move(coded)};
}

std::shared_ptr<const AVCodecParameters> MotionJpeg::parameters() {
  if (!parameters_ || parameters_->format != codec_->pix_fmt) {
    ffmpeg::Owned<AVCodecParameters> current = own(avcodec_parameters_alloc());
    if (avcodec_parameters_from_context(current.get(), codec_.get()) < 0) throw std::bad_alloc();
    parameters_ = std::move(current);
  }
  return parameters_;
}

}  // namespace framelane::io::v4l2
