#include "io/sources/importer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "image/layout.hpp"
#include "io/source.hpp"

extern "C" {
#include <libswscale/swscale.h>
}

namespace framelane::io {
namespace {

AVPixelFormat pixel_format(const AVFrame& frame) { return static_cast<AVPixelFormat>(frame.format); }

bool has_alpha(const AVFrame& frame, const AVPixFmtDescriptor& format) {
  if ((format.flags & AV_PIX_FMT_FLAG_PAL) == 0) return (format.flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  const std::span palette(reinterpret_cast<const std::uint32_t*>(frame.data[1]), AVPALETTE_COUNT);
  return std::ranges::any_of(palette, [](std::uint32_t argb) { return argb >> 24 != 0xFF; });
}

/// Our grey is always full range, so video's grey is the luma of YUV. Deeper grey is left as the counts it is.
bool is_video_grey(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(pixel_format(frame));
  const int bits = format.comp[0].depth;
  return format.nb_components == 1 && (format.flags & AV_PIX_FMT_FLAG_PAL) == 0 && bits >= 8 && bits <= 10 &&
         frame.color_range == AVCOL_RANGE_MPEG;
}

bool is_hdr(const AVFrame& frame) {
  return ffmpeg::colour_of(frame).transfer != Transfer::sdr &&
         av_pix_fmt_desc_get(pixel_format(frame))->nb_components >= 3;
}

/// The smallest format of ours that holds all that the frame does. Only YUV can be HDR, so that has 10 bits at most.
Format holder_of(const AVFrame& frame) {
  using enum Format;
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(pixel_format(frame));
  const int bits = format.comp[0].depth;
  const bool is_420 = format.log2_chroma_w == 1 && format.log2_chroma_h == 1;
  if (is_hdr(frame)) return is_420 ? yuv420p10le : yuv444p10le;
  if (has_alpha(frame, format)) return bits > 8 ? rgba64le : rgba;
  if ((format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0) return bits > 8 ? rgb48le : rgb24;
  if (format.nb_components == 1 && !is_video_grey(frame)) return bits > 8 ? gray16le : gray;
  if (bits > 10) return rgb48le;
  if (is_420) return bits > 8 ? yuv420p10le : yuv420p;
  return bits > 8 ? yuv444p10le : yuv444p;
}

FrameType type_of(const AVFrame& frame, Format format) {
  const bool is_yuv = layout_of(format).model == Model::yuv;
  return {format, {frame.width, frame.height}, is_yuv ? ffmpeg::colour_of(frame) : Colour{}};
}

Frame share(ffmpeg::Owned<AVFrame> frame, Format format) {
  View view{type_of(*frame, format)};
  for (int p = 0; p < plane_count(format); ++p) view.planes[p] = {frame->data[p], frame->linesize[p]};
  return {view, std::move(frame)};
}

}  // namespace

Frame Importer::import(ffmpeg::Owned<AVFrame> decoded, Orientation orientation, FramePool& frames) {
  const std::optional<Format> same = ffmpeg::format_of(pixel_format(*decoded));
  const bool usable = same && orientation.suits(*same) && !is_video_grey(*decoded) &&
                      (layout_of(*same).model == Model::yuv || !is_hdr(*decoded));
  return orientation.upright(usable ? share(std::move(decoded), *same) : convert(*decoded, holder_of(*decoded)),
                             frames);
}

Frame Importer::convert(const AVFrame& decoded, Format format) {
  const FrameType type = type_of(decoded, format);
  const Conversion conversion{decoded.format, type, ffmpeg::colour_of(decoded)};
  if (conversion != conversion_) make_scaler(conversion);

  Frame frame = converted_.take(type);
  std::array<std::uint8_t*, 4> planes{};
  std::array<int, 4> strides{};
  for (int p = 0; p < plane_count(format); ++p) {
    planes[p] = frame.view().planes[p].data;
    strides[p] = static_cast<int>(frame.view().planes[p].stride);
  }
  if (sws_scale(scaler_.get(), decoded.data, decoded.linesize, 0, decoded.height, planes.data(), strides.data()) < 0) {
    throw Error(fmt::format("cannot convert {} frames", av_get_pix_fmt_name(pixel_format(decoded))));
  }
  return frame;
}

void Importer::make_scaler(const Conversion& conversion) {
  const auto from = static_cast<AVPixelFormat>(conversion.from);
  const Size size = conversion.to.size;
  const AVPixelFormat to = ffmpeg::pixel_format_of(conversion.to.format);
  constexpr int flags = SWS_BILINEAR | SWS_ACCURATE_RND | SWS_BITEXACT | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
  scaler_.reset(sws_alloc_context(), sws_freeContext);
  if (!scaler_) throw std::bad_alloc();

  // Luma is copied when both sides claim one range, and swscale takes all grey to be full range.
  const Colour colour = resolved(conversion.colour, size);
  const int from_full = av_pix_fmt_desc_get(from)->nb_components < 3 || colour.range == Range::full ? 1 : 0;
  const int to_full = layout_of(conversion.to.format).model == Model::yuv ? from_full : 1;
  const int* matrix = sws_getCoefficients(colour.matrix == Matrix::bt601   ? SWS_CS_ITU601
                                          : colour.matrix == Matrix::bt709 ? SWS_CS_ITU709
                                                                           : SWS_CS_BT2020);
  // Set before the scaler starts, since that is when it picks a plain copy or a conversion of range.
  const std::initializer_list<std::pair<const char*, int>> options{
      {"srcw", size.width},     {"srch", size.height},  {"src_format", from},
      {"src_range", from_full}, {"dstw", size.width},   {"dsth", size.height},
      {"dst_format", to},       {"dst_range", to_full}, {"sws_flags", flags}};
  const bool ready =
      std::ranges::all_of(
          options, [&](auto option) { return av_opt_set_int(scaler_.get(), option.first, option.second, 0) >= 0; }) &&
      sws_init_context(scaler_.get(), nullptr, nullptr) >= 0 &&
      sws_setColorspaceDetails(scaler_.get(), matrix, from_full, matrix, to_full, 0, 1 << 16, 1 << 16) >= 0;
  if (!ready) throw Error(fmt::format("cannot convert {} frames", av_get_pix_fmt_name(from)));
  conversion_ = conversion;
}

Frame as_described(Frame frame, const Input& input, std::string_view name) {
  View view = frame.view();
  if (input.size && *input.size != view.type.size) {
    throw UsageError(fmt::format("{} is {}x{}; --size describes raw input, and the resize step changes a size", name,
                                 view.type.size.width, view.type.size.height));
  }
  if (!input.format || *input.format == format_on_host(view)) return frame;
  const Layout& held = layout_of(format_on_host(view));
  const Layout& described = layout_of(*input.format);
  if (held.model != Model::gray || described.channels.size() != 1 || described.packing != Packing::none ||
      held.sample_bytes() != described.sample_bytes()) {
    throw UsageError(fmt::format(
        "{} holds {}, which cannot be read as {}; --format describes raw input or the mosaic in a grey file", name,
        held.name, described.name));
  }
  view.type.format = *input.format;
  return {view, std::make_shared<Frame>(std::move(frame))};
}

}  // namespace framelane::io
