#pragma once

#include <memory>
#include <vector>

#include "io/ffmpeg.hpp"

namespace framelane::io {

/// The packets that a live picture was decoded from, so that it can be recorded as it came.
struct Coded {
  struct Packet {
    /// Its times count from the picture's, in the same ticks. H.264 and HEVC have start codes.
    ffmpeg::Owned<AVPacket> data;
    /// Whether a file can end before it and the next begin with it, and no frame be lost.
    bool is_cut = false;
  };

  std::shared_ptr<const AVCodecParameters> parameters;
  /// Where frames are reordered there may be several, or none.
  std::vector<Packet> packets;
};

}  // namespace framelane::io
