#include "io/sources/video/nvdec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backend/cuda/shared_library.hpp"
#include "io/cuda_device.hpp"
#include "io/sources/video/inspector.hpp"

extern "C" {
#include <libavutil/hwcontext_cuda.h>
}

namespace framelane::io {
namespace {

/// CUVIDDECODECAPS, which only NVIDIA's video SDK declares.
struct Capabilities {
  int codec = 0;
  int chroma_format = 1;  // 4:2:0
  unsigned extra_bits = 0;
  std::array<unsigned, 3> reserved{};
  std::uint8_t is_supported = 0;
  std::uint8_t engines = 0;
  std::uint16_t output_formats = 0;
  unsigned max_width = 0;
  unsigned max_height = 0;
  unsigned max_macroblocks = 0;
  std::uint16_t min_width = 0;
  std::uint16_t min_height = 0;
  std::array<unsigned, 11> more{};
};

Capabilities capabilities_of(const cuda::Gpu& gpu, AVCodecID codec, AVPixelFormat format) {
  // Never unloaded, because the library keeps state in the primary context.
  static const auto& library = *new cuda::SharedLibrary("libnvcuvid.so.1");
  int (*const ask)(Capabilities*) = library.symbol("cuvidGetDecoderCaps");
  Capabilities answer{.codec = codec == AV_CODEC_ID_H264 ? 4 : 8,
                      .extra_bits = format == AV_PIX_FMT_YUV420P10LE ? 2U : 0U};
  const cuda::Current current(gpu);
  if (const int status = ask(&answer); status != 0) {
    throw Error(fmt::format("NVDEC does not answer (CUDA error {})", status));
  }
  return answer;
}

/// Empty for the kinds of stream whose pixels are the same from NVDEC as from software.
std::string why_not(AVCodecID codec, int profile, AVPixelFormat format) {
  const char* name = avcodec_get_name(codec);
  if (codec != AV_CODEC_ID_H264 && codec != AV_CODEC_ID_HEVC) {
    return fmt::format("NVDEC is used for h264 and hevc, and this is {}", name);
  }
  if (format == AV_PIX_FMT_NONE) return "the start of the stream does not say what it holds";
  const bool is_deep_hevc = codec == AV_CODEC_ID_HEVC && format == AV_PIX_FMT_YUV420P10LE;
  if (ffmpeg::format_of(format) != Format::yuv420p && !is_deep_hevc) {
    return fmt::format("NVDEC is not used for {} in {}", name, av_get_pix_fmt_name(format));
  }
  const char* known = avcodec_profile_name(codec, profile);
  const std::string profile_name = known != nullptr ? known : "unknown";
  if (av_match_name(profile_name.c_str(), "Constrained Baseline,Baseline,Main,High,Main 10,Main Still Picture") == 0) {
    return fmt::format("NVDEC is not used for the {} profile of {}", profile_name, name);
  }
  return {};
}

/// A decoder's surface, which goes back to it when this is destroyed.
struct Loan {
  std::shared_ptr<CUstream_st> stream;
  ffmpeg::Owned<AVFrame> surface;
};

/// FFmpeg crops the right and bottom of a hardware frame, and leaves the left and top to us.
View visible_part(const AVFrame& surface) {
  const auto& pool = *reinterpret_cast<const AVHWFramesContext*>(surface.hw_frames_ctx->data);
  const bool is_deep = pool.sw_format != AV_PIX_FMT_NV12;
  const auto left = static_cast<int>(surface.crop_left);
  const auto top = static_cast<int>(surface.crop_top);
  View view{.type = {is_deep ? Format::p010le : Format::nv12, {surface.width - left, surface.height - top}},
            .memory = Memory::device};
  for (int plane = 0; plane < 2; ++plane) {
    const std::ptrdiff_t stride = surface.linesize[plane];
    view.planes[plane] = {surface.data[plane] + (top >> plane) * stride + (is_deep ? 2 * left : left), stride};
  }
  return view;
}

}  // namespace

void note_software_decoding(Context& context, std::string_view reason) {
  context.note(fmt::format("the video is decoded in software: {}", reason));
}

Nvdec::Nvdec(const cuda::Gpu& gpu, const AVCodecParameters& stream) : gpu_(gpu), spares_(Memory::device, gpu.index) {
  const auto format = Inspector(stream).is_monochrome() ? AV_PIX_FMT_GRAY8 : static_cast<AVPixelFormat>(stream.format);
  if (const std::string reason = why_not(stream.codec_id, stream.profile, format); !reason.empty()) throw Error(reason);

  const Capabilities can = capabilities_of(gpu, stream.codec_id, format);
  const char* codec = avcodec_get_name(stream.codec_id);
  if (can.is_supported == 0) {
    throw Error(fmt::format("this GPU's NVDEC does not take {} in {}", codec, av_get_pix_fmt_name(format)));
  }
  const auto width = static_cast<unsigned>(stream.width);
  const auto height = static_cast<unsigned>(stream.height);
  if (width < can.min_width || height < can.min_height || width > can.max_width || height > can.max_height) {
    throw Error(fmt::format("NVDEC takes {} from {}x{} to {}x{}, and this is {}x{}", codec, can.min_width,
                            can.min_height, can.max_width, can.max_height, width, height));
  }
  engines_ = std::max<int>(can.engines, 1);
}

Frame Nvdec::spare(const FrameType& type) {
  const std::scoped_lock lock(mutex_);
  return spares_.take(type);
}

NvdecSession::NvdecSession(Nvdec& nvdec, AVCodecContext& codec, Context& context)
    : nvdec_(nvdec), context_(context), stream_(cuda::make_stream(nvdec.gpu())), finished_(nvdec.gpu()) {
  codec.hw_device_ctx = cuda_device(nvdec.gpu().index, stream_.get()).release();
  reinterpret_cast<AVHWDeviceContext*>(codec.hw_device_ctx->data)->user_opaque = this;
  codec.get_format = choose_format;
}

AVPixelFormat NvdecSession::choose_format(AVCodecContext* codec, const AVPixelFormat* offered) noexcept {
  std::size_t count = 0;
  while (offered[count] != AV_PIX_FMT_NONE) ++count;
  void* self = reinterpret_cast<AVHWDeviceContext*>(codec->hw_device_ctx->data)->user_opaque;
  try {
    return static_cast<NvdecSession*>(self)->choose_format(*codec, {offered, count});
  } catch (const std::bad_alloc&) {
    return AV_PIX_FMT_NONE;
  }
}

/// FFmpeg asks at the first frame and at each change, and at once again without CUDA if that does not start.
AVPixelFormat NvdecSession::choose_format(AVCodecContext& codec, std::span<const AVPixelFormat> offered) {
  auto& log = *static_cast<ffmpeg::Log*>(codec.opaque);
  std::string reason = why_not(codec.codec_id, codec.profile, is_monochrome_ ? AV_PIX_FMT_GRAY8 : codec.sw_pix_fmt);
  if (reason.empty() && std::ranges::count(offered, AV_PIX_FMT_CUDA) > 0) {
    // More than 32 surfaces may be refused, and FFmpeg adds 5 to the stream's own, of which HEVC has up to 17.
    lendable_ = codec.extra_hw_frames = std::clamp(27 - codec.refs - codec.has_b_frames, 1, 10);
    earlier_damage_ = log.first();
    has_tried_ = true;
    return AV_PIX_FMT_CUDA;
  }
  if (reason.empty() && has_tried_) {
    reason = fmt::format("NVDEC refuses it ({})", log.first());
    log.reset(earlier_damage_);
  }
  note_software_decoding(context_, reason.empty() ? "this FFmpeg was built without NVDEC" : reason);
  return codec.sw_pix_fmt;
}

Frame NvdecSession::take_pixels(AVFrame& frame, bool will_wait) {
  const auto loan = std::make_shared<Loan>(Loan{stream_, ffmpeg::own(av_frame_alloc())});
  av_frame_move_ref(loan->surface.get(), &frame);
  Frame pixels(visible_part(*loan->surface), loan);
  if (av_frame_copy_props(&frame, loan->surface.get()) < 0) throw std::bad_alloc();
  frame.format = pixels.type().format == Format::nv12 ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_YUV420P10LE;
  frame.width = pixels.type().size.width;
  frame.height = pixels.type().size.height;
  frame.crop_left = frame.crop_top = 0;

  const cuda::Current current(nvdec_.gpu());
  if (will_wait || stream_.use_count() - 1 > lendable_) {
    const Frame spare = nvdec_.spare(pixels.type());
    cuda::copy_async(pixels, spare, stream_.get());
    pixels = spare;
  }
  // The decoder's last step is only queued. Waiting here lets any stream read the frame.
  finished_.record(stream_.get());
  finished_.wait();
  return pixels;
}

}  // namespace framelane::io
