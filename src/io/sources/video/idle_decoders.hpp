#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "io/orientation.hpp"
#include "io/sources/video/demuxer.hpp"

/// The software decoders of the last few clips, whose threads and frames cost a short clip much of its time.
/// Any thread may use them, and a forked child starts with none.
namespace framelane::io {

/// All that a decoder is told when it is opened. It serves any stream of which the same is true.
struct DecoderKind {
  /// Nothing for a stream whose decoders are not kept.
  [[nodiscard]] static std::optional<DecoderKind> of(const Demuxer& demuxer, int threads);

  std::vector<std::uint8_t> header;
  std::array<std::int64_t, 19> settings;
  Orientation orientation;
  /// About what it keeps.
  std::size_t bytes;

  bool operator==(const DecoderKind&) const = default;
};

/// Null if there is none.
[[nodiscard]] ffmpeg::Owned<AVCodecContext> take_idle_decoder(const DecoderKind& kind);
/// It must have been flushed, and its stream must have left nothing in it.
void keep_idle_decoder(DecoderKind kind, ffmpeg::Owned<AVCodecContext> decoder);

}  // namespace framelane::io
