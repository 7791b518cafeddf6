#pragma once

#include <span>

#include "io/ffmpeg.hpp"

namespace framelane::io {

/// Is handed the input's sound, still compressed, by whichever thread reads the file.
class AudioListener {
 public:
  virtual ~AudioListener() = default;

  /// Comes before any packet, and again for each lap of a loop. The streams give parameters and time bases, and
  /// live only until the call returns.
  virtual void begin(std::span<const AVStream* const> audio) = 0;
  /// A packet of `audio[track]` with the file's own timestamps. Packets come in the file's order, which can be many
  /// frames ahead of the pictures that have been delivered, so this must not wait for a sink.
  virtual void hear(std::size_t track, ffmpeg::Owned<AVPacket> packet) = 0;
  /// Is told of every picture in order, as the source times it: by the source if that skips it, else by its reader.
  virtual void follow(const Tags& picture) = 0;
};

}  // namespace framelane::io
