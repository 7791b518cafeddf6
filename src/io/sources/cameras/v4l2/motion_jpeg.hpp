#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "io/ffmpeg.hpp"
#include "io/pool.hpp"
#include "io/sources/importer.hpp"

namespace framelane::io::v4l2 {

/// Decodes a camera's Motion JPEG, each frame as it comes.
class MotionJpeg {
 public:
  explicit MotionJpeg(Size size);

  /// A copy of a frame's bytes that is a JPEG file: it has the standard Huffman tables if the camera left them out.
  [[nodiscard]] static ffmpeg::Owned<AVPacket> packet_of(std::span<const std::uint8_t> bytes);

  /// The frame and its packet, with no tags. Nothing if it is damaged, cut short or of another size.
  [[nodiscard]] std::optional<Picture> decode(ffmpeg::Owned<AVPacket> packet, FramePool& frames);

 private:
  [[nodiscard]] std::shared_ptr<const AVCodecParameters> parameters();

  Size size_;
  /// Keeps the decoder's complaints off the terminal.
  ffmpeg::Log log_;
  ffmpeg::Owned<AVCodecContext> codec_;
  Importer importer_;
  std::shared_ptr<const AVCodecParameters> parameters_;
};

}  // namespace framelane::io::v4l2
