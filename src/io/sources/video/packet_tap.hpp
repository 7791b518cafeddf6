#pragma once

#include <deque>
#include <memory>

#include "io/coded.hpp"
#include "io/sources/video/feed.hpp"

struct AVBSFContext;

namespace framelane::io {

/// Keeps a stream's packets until their pictures have been decoded.
class PacketTap {
 public:
  /// Whether any output could store such a stream as it is.
  [[nodiscard]] static bool suits(const AVCodecParameters& stream);

  explicit PacketTap(const Demuxer& demuxer);

  void add(const Portion& portion);
  /// The packets up to the last one that is shown no later than this frame. Null if the stream cannot be copied.
  [[nodiscard]] std::shared_ptr<const Coded> take(const AVFrame& frame);

 private:
  void add(const AVPacket& packet, bool is_cut);

  const Demuxer& demuxer_;
  /// Gives H.264 and HEVC start codes.
  std::shared_ptr<AVBSFContext> filter_;
  std::shared_ptr<AVCodecParameters> parameters_;
  std::deque<Coded::Packet> packets_;
  /// Without them, or with frames that an edit list hides, a copy would not play as the input does.
  bool has_plain_times_ = true;
  bool is_first_ = true;
};

}  // namespace framelane::io
