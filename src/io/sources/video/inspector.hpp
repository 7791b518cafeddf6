#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "io/ffmpeg.hpp"
#include "io/sources/video/nal.hpp"

namespace framelane::io {

/// Whether a decoder that begins at a packet gives the same frames, from that one on, as one that was there all along.
enum class Entry : std::uint8_t {
  none,
  closed,
  /// It does, but pictures may follow that are shown before it and need earlier ones: its leading pictures.
  open,
};

/// Learns from a video stream's packets, without decoding them, where it can be cut and how many frames it has.
///
/// A container's key frames will not do for H.264 and HEVC: they include places from which the picture is only
/// right some frames later. Once packets stop being whole frames, as with coded fields, no more entries are offered.
class Inspector {
 public:
  struct Findings {
    Entry entry = Entry::none;
    /// Whether it is a leading picture of the last open entry.
    bool is_leading = false;
    bool has_picture = false;
    bool has_hole = false;
  };

  explicit Inspector(const AVCodecParameters& parameters);

  /// Must see every packet, in order.
  [[nodiscard]] Findings inspect(const AVPacket& packet);
  /// The parameter sets that the packets so far have left in force, framed to go before a packet's data.
  [[nodiscard]] std::vector<std::uint8_t> parameter_sets() const;
  /// Whether the packets so far have brought any, beside those in the stream's header.
  [[nodiscard]] bool has_parameter_sets() const { return !parameter_sets_.empty(); }
  /// Whether it is H.264 without chroma by now, which FFmpeg passes off as 4:2:0, to NVDEC too.
  [[nodiscard]] bool is_monochrome() const { return is_monochrome_; }

 private:
  void inspect_h264(const AVPacket& packet, Findings& findings);
  void inspect_hevc(const AVPacket& packet, Findings& findings);
  [[nodiscard]] std::vector<nal::Data> units_of(const AVPacket& packet, Findings& findings) const;
  void remember(int type, std::uint32_t id, nal::Data unit);

  AVCodecID codec_;
  int length_bytes_ = 0;
  bool is_regular_ = true;
  bool is_monochrome_ = false;
  /// By type and id, which is also the order in which they depend on each other.
  std::map<std::pair<int, std::uint32_t>, std::vector<std::uint8_t>> parameter_sets_;

  ffmpeg::Owned<AVCodecContext> parsed_;
  ffmpeg::Owned<AVCodecParserContext> parser_;
  /// H.264: the picture order count of an open entry, until its first trailing picture.
  std::optional<int> entry_order_;
  /// HEVC: whether the last picture ended a sequence.
  bool after_end_ = false;
};

}  // namespace framelane::io
