#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/ffmpeg.hpp"

namespace framelane::io {

/// How far apart sound and pictures of one moment can lie in a file.
inline constexpr std::chrono::duration<double> longest_sound_lag{2};

struct AudioTrack {
  ffmpeg::Owned<AVCodecParameters> codec;
  /// Seconds.
  AVRational tick{};
  /// Empty if the input does not say.
  std::string language;
  int disposition = 0;
};

/// A stretch of the input's sound, still compressed. Its times rise, and count from the start of the outputs.
struct Sound {
  struct Packet {
    std::size_t track = 0;
    std::shared_ptr<AVPacket> data;
  };

  std::span<const AudioTrack> tracks;
  /// When the first picture is shown, in the pictures' ticks. It is above zero if the sound starts earlier.
  std::int64_t lead = 0;
  std::vector<Packet> packets;
};

}  // namespace framelane::io
