#include "io/sources/video/inspector.hpp"

#include <algorithm>

namespace framelane::io {
namespace {

namespace h264 {

enum Type : std::uint8_t { slice = 1, idr = 5, sei = 6, sps = 7, pps = 8 };

/// Whether the messages promise exact pictures from this one on.
bool recovers_at_once(nal::Bits messages) {
  constexpr std::uint32_t recovery_point = 6;
  const auto number = [&] {
    std::uint32_t sum = 0;
    std::uint32_t byte = 0;
    while ((byte = messages.read(8)) == 255) sum += byte;
    return sum + byte;
  };
  while (!messages.is_spent()) {
    const std::uint32_t type = number();
    std::uint32_t size = number();
    if (type == recovery_point) return messages.golomb() == 0 && messages.read(1) == 1;
    for (; size > 0 && !messages.is_spent(); --size) messages.read(8);
  }
  return false;
}

bool is_intra(nal::Bits slice_header) {
  slice_header.golomb();  // The first macroblock.
  return slice_header.golomb() % 5 == 2;
}

struct Sequence {
  std::uint32_t id = 0;
  bool is_monochrome = false;
};

Sequence sequence_of(nal::Data parameter_set) {
  constexpr std::uint32_t high_profile = 100;
  nal::Bits bits(parameter_set.subspan(1));
  const std::uint32_t profile = bits.read(8);
  bits.read(16);  // Constraints and level.
  return {.id = bits.golomb(), .is_monochrome = profile >= high_profile && bits.golomb() == 0};
}

/// From a stream's header, in which MP4 and Matroska put 6 bytes and then units with lengths of 2.
bool is_monochrome(nal::Data header, bool has_lengths) {
  const auto units =
      has_lengths ? nal::split(header.subspan(std::min<std::size_t>(header.size(), 6)), 2) : nal::split(header, 0);
  const auto first = std::ranges::find_if(units, [](nal::Data unit) { return unit[0] % 32 == sps; });
  return first != units.end() && sequence_of(*first).is_monochrome;
}

}  // namespace h264

namespace hevc {

enum Type : std::uint8_t {
  // clang-format off
  first_leading = 6, last_leading = 9, first_bla = 16, last_bla = 18, idr_with_leading = 19, idr = 20, cra = 21,
  vps = 32, sps = 33, pps = 34, end_of_sequence = 36, end_of_stream = 37,
  // clang-format on
};

std::uint32_t sps_id(nal::Bits bits) {
  constexpr int profile_bits = 88;
  constexpr int level_bits = 8;
  bits.read(4);
  const std::uint32_t sub_layers = bits.read(3);
  bits.read(1 + profile_bits + level_bits);
  int sub_layer_bits = 0;
  for (std::uint32_t layer = 0; sub_layers > 0 && layer < 8; ++layer) {
    const std::uint32_t present = bits.read(2);
    if (layer < sub_layers) sub_layer_bits += (present >= 2 ? profile_bits : 0) + (present % 2 == 1 ? level_bits : 0);
  }
  bits.read(sub_layer_bits);
  return bits.golomb();
}

}  // namespace hevc

/// MP4 and Matroska say in the stream's header how long the lengths of units are.
int length_bytes_of(const AVCodecParameters& parameters) {
  const nal::Data header(parameters.extradata, parameters.extradata_size);
  const std::size_t place = parameters.codec_id == AV_CODEC_ID_H264 ? 4 : 21;
  const bool has_start_code = header.size() > 2 && header[0] == 0 && header[1] == 0 && header[2] <= 1;
  return header.size() > place && !has_start_code ? header[place] % 4 + 1 : 0;
}

/// In these a packet is one frame, and a key frame depends on nothing before it.
bool has_plain_key_frames(AVCodecID codec) {
  static constexpr std::array codecs{AV_CODEC_ID_VP9,   AV_CODEC_ID_AV1,      AV_CODEC_ID_MJPEG,
                                     AV_CODEC_ID_DNXHD, AV_CODEC_ID_RAWVIDEO, AV_CODEC_ID_PRORES};
  return std::ranges::count(codecs, codec) > 0;
}

}  // namespace

Inspector::Inspector(const AVCodecParameters& parameters)
    : codec_(parameters.codec_id), length_bytes_(length_bytes_of(parameters)) {
  if (codec_ != AV_CODEC_ID_H264) return;
  is_monochrome_ = h264::is_monochrome(nal::Data(parameters.extradata, parameters.extradata_size), length_bytes_ > 0);
  parsed_ = ffmpeg::own(avcodec_alloc_context3(nullptr));
  if (avcodec_parameters_to_context(parsed_.get(), &parameters) < 0) throw std::bad_alloc();
  parser_ = ffmpeg::own(av_parser_init(codec_));
  parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
}

Inspector::Findings Inspector::inspect(const AVPacket& packet) {
  std::size_t size = 0;
  if (const std::uint8_t* header = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, &size)) {
    is_regular_ = false;
    is_monochrome_ = codec_ == AV_CODEC_ID_H264 && h264::is_monochrome({header, size}, length_bytes_ > 0);
  }
  if (av_packet_get_side_data(&packet, AV_PKT_DATA_PALETTE, nullptr) != nullptr) is_regular_ = false;
  Findings findings;
  if (codec_ == AV_CODEC_ID_H264) {
    inspect_h264(packet, findings);
  } else if (codec_ == AV_CODEC_ID_HEVC) {
    inspect_hevc(packet, findings);
  } else {
    findings.has_picture = true;
    if (has_plain_key_frames(codec_) && (packet.flags & AV_PKT_FLAG_KEY) != 0) findings.entry = Entry::closed;
  }
  if (!is_regular_ || findings.has_hole || (packet.flags & AV_PKT_FLAG_CORRUPT) != 0) findings.entry = Entry::none;
  return findings;
}

void Inspector::inspect_h264(const AVPacket& packet, Findings& findings) {
  bool is_idr = false;
  bool is_intra = true;
  bool recovers = false;
  for (const nal::Data unit : units_of(packet, findings)) {
    nal::Bits bits(unit);
    const auto type = static_cast<int>(bits.read(8) % 32);
    if (type >= h264::slice && type <= h264::idr) findings.has_picture = true;
    if (type == h264::idr) is_idr = true;
    if (type == h264::slice) is_intra &= h264::is_intra(bits);
    if (type == h264::sei) recovers |= h264::recovers_at_once(bits);
    if (type == h264::pps) remember(type, bits.golomb(), unit);
    if (type == h264::sps) {
      const h264::Sequence sequence = h264::sequence_of(unit);
      remember(type, sequence.id, unit);
      is_monochrome_ = sequence.is_monochrome;
    }
  }

  // Timestamps cannot tell the order of pictures: AVI and raw streams have none, and a remuxed one has wrong ones.
  std::uint8_t* frame = nullptr;
  int size = 0;
  av_parser_parse2(parser_.get(), parsed_.get(), &frame, &size, packet.data, packet.size, AV_NOPTS_VALUE,
                   AV_NOPTS_VALUE, 0);
  if (!findings.has_picture) return;
  const AVPictureStructure structure = parser_->picture_structure;
  if (structure == AV_PICTURE_STRUCTURE_TOP_FIELD || structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD)
    is_regular_ = false;
  const int order = parser_->output_picture_number;
  findings.is_leading = entry_order_ && order < *entry_order_ && parser_->pict_type == AV_PICTURE_TYPE_B;
  if (findings.is_leading) return;
  findings.entry = is_idr ? Entry::closed : recovers && is_intra ? Entry::open : Entry::none;
  entry_order_ = findings.entry == Entry::open ? std::optional(order) : std::nullopt;
}

void Inspector::inspect_hevc(const AVPacket& packet, Findings& findings) {
  for (const nal::Data unit : units_of(packet, findings)) {
    nal::Bits bits(unit);
    const auto type = static_cast<int>(bits.read(7) % 64);
    const std::uint32_t layer = bits.read(6);
    bits.read(3);
    if (layer != 0) continue;
    if (type == hevc::vps) remember(type, bits.read(4), unit);
    if (type == hevc::sps) remember(type, hevc::sps_id(bits), unit);
    if (type == hevc::pps) remember(type, bits.golomb(), unit);
    if (type == hevc::end_of_sequence || type == hevc::end_of_stream) after_end_ = true;
    if (type > hevc::cra) continue;

    // At such a splice, decoders drop pictures.
    if ((type >= hevc::first_bla && type <= hevc::last_bla) || (type == hevc::cra && after_end_)) is_regular_ = false;
    after_end_ = false;
    findings.has_picture = true;
    findings.is_leading = type >= hevc::first_leading && type <= hevc::last_leading;
    if (type == hevc::idr || type == hevc::idr_with_leading) findings.entry = Entry::closed;
    if (type == hevc::cra) findings.entry = Entry::open;
  }
}

std::vector<nal::Data> Inspector::units_of(const AVPacket& packet, Findings& findings) const {
  std::vector<nal::Data> units = nal::split(nal::Data(packet.data, packet.size), length_bytes_);
  findings.has_hole = std::ranges::any_of(units, nal::has_hole);
  return units;
}

void Inspector::remember(int type, std::uint32_t id, nal::Data unit) {
  constexpr std::uint32_t most_ids = 256;
  constexpr std::size_t most_bytes = 1 << 16;
  if (id < most_ids && unit.size() < most_bytes) parameter_sets_[{type, id}].assign(unit.begin(), unit.end());
}

std::vector<std::uint8_t> Inspector::parameter_sets() const {
  std::vector<std::uint8_t> bytes;
  for (const auto& set : parameter_sets_) nal::append(set.second, length_bytes_, bytes);
  return bytes;
}

}  // namespace framelane::io
