#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "backend/cuda/driver.hpp"
#include "io/ffmpeg.hpp"
#include "io/pool.hpp"

namespace framelane::io {

/// A GPU's video engines, as all the decoders of one stream share them. Any thread may use it.
class Nvdec {
 public:
  /// Throws an Error that says why the stream is better decoded in software.
  Nvdec(const cuda::Gpu& gpu, const AVCodecParameters& stream);

  [[nodiscard]] const cuda::Gpu& gpu() const { return gpu_; }
  [[nodiscard]] int engines() const { return engines_; }
  /// Device memory for a frame that cannot stay in its decoder's surface.
  [[nodiscard]] Frame spare(const FrameType& type);

 private:
  const cuda::Gpu& gpu_;
  int engines_ = 1;
  std::mutex mutex_;
  FramePool spares_;
};

/// Makes one of FFmpeg's decoders use NVDEC for as long as the stream allows. It must outlive that decoder.
class NvdecSession {
 public:
  /// The codec is not yet open, and its `opaque` is a Log.
  NvdecSession(Nvdec& nvdec, AVCodecContext& codec, Context& context);
  NvdecSession(const NvdecSession&) = delete;
  NvdecSession& operator=(const NvdecSession&) = delete;

  /// Of the packets that follow.
  void set_monochrome(bool is_monochrome) { is_monochrome_ = is_monochrome; }

  /// Takes the finished pixels out of a frame of `AV_PIX_FMT_CUDA`, as nv12 or p010le. They stay in the decoder's
  /// surface, unless the frame is going to wait or the decoder has no more to lend. `frame` keeps its description.
  [[nodiscard]] Frame take_pixels(AVFrame& frame, bool will_wait);

 private:
  static AVPixelFormat choose_format(AVCodecContext* codec, const AVPixelFormat* offered) noexcept;
  [[nodiscard]] AVPixelFormat choose_format(AVCodecContext& codec, std::span<const AVPixelFormat> offered);

  Nvdec& nvdec_;
  Context& context_;
  /// Each surface that is lent shares it, so its owners count them.
  std::shared_ptr<CUstream_st> stream_;
  cuda::Event finished_;
  int lendable_ = 0;
  bool is_monochrome_ = false;
  /// What the log held before FFmpeg tried to start NVDEC, which may fail without harm.
  std::string earlier_damage_;
  bool has_tried_ = false;
};

/// Tells the user why a stream does not reach the GPU compressed.
void note_software_decoding(Context& context, std::string_view reason);

}  // namespace framelane::io
