#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "framelane/pipeline.hpp"
#include "io/sources/video/decoder.hpp"
#include "io/sources/video/packet_tap.hpp"
#include "io/sources/video/split_decoding.hpp"

namespace framelane::io {

/// Mends a stream's timestamps where they are missing, repeat or jump back, and leaves all others as they are.
class Timeline {
 public:
  std::int64_t place(std::int64_t stamp, std::int64_t duration);
  /// What has been added to the stamps since the last jump.
  [[nodiscard]] std::int64_t shift() const { return shift_; }

 private:
  std::optional<std::int64_t> last_;
  std::int64_t shift_ = 0;
};

/// The frames of a file's main video stream, numbered and timed, from whichever decoder suits it.
class VideoReader {
 public:
  struct Tagged {
    /// One that must be turned or deinterlaced is never on the GPU.
    Decoded decoded;
    Tags tags;
    std::shared_ptr<const Coded> coded{};
  };

  /// The context must outlive it.
  VideoReader(const Input& input, Context& context);

  [[nodiscard]] const Demuxer& demuxer() const { return demuxer_; }
  /// These are as in Source.
  bool decode_on(int gpu);
  void skip_to(std::int64_t index, std::int64_t time);
  [[nodiscard]] std::string decoder() const;
  [[nodiscard]] std::int64_t incomplete() const { return incomplete_; }
  /// Cuts the stream over several decoders. Call it before `next`.
  void split(const Split& split);

  /// Nothing at the end.
  [[nodiscard]] std::optional<Tagged> next();
  /// The first thing that was wrong with the frames so far, or an empty string.
  [[nodiscard]] std::string damage() const;

 private:
  [[nodiscard]] std::optional<Decoded> decode();
  [[nodiscard]] bool is_whole(const AVFrame& frame);
  void skip_groups();
  [[nodiscard]] Tags timed(std::int64_t index, std::int64_t stamp, Timeline& timeline) const;
  [[nodiscard]] bool is_turned(const AVFrame& frame) const;
  void download(Decoded& decoded);

  std::optional<double> fps_;
  Context& context_;
  Demuxer demuxer_;
  Feed feed_;
  std::optional<PacketTap> tap_;
  std::optional<Nvdec> nvdec_;
  std::unique_ptr<Decoding> decoding_;
  std::optional<Pipeline> downloader_;

  Timeline timeline_;
  std::optional<Tags> last_;
  std::int64_t index_ = 0;
  std::int64_t wanted_index_ = 0;
  std::int64_t wanted_time_ = 0;
  /// A deinterlacer needs each frame's neighbours, on the host.
  bool is_interlaced_ = false;
  bool has_ended_ = false;
  bool needs_key_ = false;
  std::int64_t incomplete_ = 0;
  bool used_nvdec_ = false;
  bool used_software_ = false;
};

}  // namespace framelane::io
