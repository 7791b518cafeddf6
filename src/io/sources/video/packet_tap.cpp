#include "io/sources/video/packet_tap.hpp"

#include <utility>

extern "C" {
#include <libavcodec/bsf.h>
}

namespace framelane::io {
namespace {

using ffmpeg::own;

/// No codec reorders further, so the older ones made no picture.
constexpr std::size_t most_packets = 256;

const char* filter_for(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 ? "h264_mp4toannexb" : codec == AV_CODEC_ID_HEVC ? "hevc_mp4toannexb" : "null";
}

}  // namespace

bool PacketTap::suits(const AVCodecParameters& stream) {
  const bool has_sets = stream.codec_id == AV_CODEC_ID_H264 || stream.codec_id == AV_CODEC_ID_HEVC;
  return stream.codec_id == AV_CODEC_ID_MJPEG || (has_sets && stream.extradata_size > 0);
}

PacketTap::PacketTap(const Demuxer& demuxer) : demuxer_(demuxer), parameters_(own(avcodec_parameters_alloc())) {
  AVBSFContext* made = nullptr;
  demuxer.check(av_bsf_list_parse_str(filter_for(demuxer.parameters().codec_id), &made));
  filter_.reset(made, [](AVBSFContext* used) { av_bsf_free(&used); });
  demuxer.check(avcodec_parameters_copy(filter_->par_in, &demuxer.parameters()));
  demuxer.check(av_bsf_init(filter_.get()));
  demuxer.check(avcodec_parameters_copy(parameters_.get(), filter_->par_out));
}

void PacketTap::add(const Portion& portion) {
  if (is_first_ && !demuxer_.is_network()) has_plain_times_ = portion.packet->pts != AV_NOPTS_VALUE && portion.is_shown;
  if (!has_plain_times_) return;
  add(*portion.packet, portion.entry != Entry::none && portion.leading.empty());
  for (const Portion::Packet& packet : portion.leading) add(*packet, false);
}

void PacketTap::add(const AVPacket& packet, bool is_cut) {
  ffmpeg::Owned<AVPacket> filtered = own(av_packet_clone(&packet));
  // The decoder reports a packet that is too damaged for the filter.
  if (av_bsf_send_packet(filter_.get(), filtered.get()) < 0) return;
  if (av_bsf_receive_packet(filter_.get(), filtered.get()) < 0) return;
  if (packets_.size() == most_packets) packets_.pop_front();
  packets_.push_back({std::move(filtered), is_cut});
}

std::shared_ptr<const Coded> PacketTap::take(const AVFrame& frame) {
  if (!has_plain_times_) return nullptr;
  if (std::exchange(is_first_, false)) {
    parameters_->width = frame.width;
    parameters_->height = frame.height;
  }
  // RTSP's first packet has no time, which is the lowest number.
  auto end = packets_.end();
  while (end != packets_.begin() && end[-1].data->pts > frame.pts) --end;
  auto coded = std::make_shared<Coded>(Coded{parameters_, {}});
  coded->packets.assign(std::make_move_iterator(packets_.begin()), std::make_move_iterator(end));
  packets_.erase(packets_.begin(), end);

  const std::int64_t delay =
      parameters_->video_delay * Tags{.tick = demuxer_.tick(), .rate = demuxer_.rate()}.duration();
  for (const Coded::Packet& packet : coded->packets) {
    const auto from_frame = [&](std::int64_t time, std::int64_t otherwise) {
      constexpr std::int64_t far = std::int64_t{1} << 40;
      if (time == AV_NOPTS_VALUE || frame.pts == AV_NOPTS_VALUE) return otherwise;
      return std::clamp(av_sat_sub64(time, frame.pts), -far, far);
    };
    packet.data->pts = from_frame(packet.data->pts, 0);
    packet.data->dts = from_frame(packet.data->dts, -delay);
  }
  return coded;
}

}  // namespace framelane::io
