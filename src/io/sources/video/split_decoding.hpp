#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "io/sources/video/decoder.hpp"

namespace framelane::io {

struct Split {
  /// The most decoders. They start one by one as frames are taken, so a short read pays for few.
  int decoders = 1;
  /// Null decodes in software, on `threads` for each decoder.
  Nvdec* nvdec = nullptr;
  int threads = 1;
  /// Room for the frames that wait for their turn.
  std::size_t waiting_bytes = 0;
  /// A run goes on past entries until it has this many frames, since each cut decodes a few frames twice.
  std::int64_t shortest_run = 48;
  /// And this many, if the entry is an open one.
  std::int64_t shortest_open_run = 0;
};

/// Cuts the feed at its entries into runs, and decodes several of them at once. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<Decoding> decode_split(Feed& feed, Demuxer& demuxer, Context& context,
                                                     const Split& split);

}  // namespace framelane::io
