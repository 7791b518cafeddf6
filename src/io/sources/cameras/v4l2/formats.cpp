#include "io/sources/cameras/v4l2/formats.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "image/layout.hpp"
#include "io/sources/cameras/camera_source.hpp"
#include "io/sources/cameras/v4l2/device.hpp"

extern "C" {
#include <libavutil/pixfmt.h>
}

namespace framelane::io::v4l2 {
namespace {

const std::map<std::uint32_t, Format>& known_formats() {
  using enum Format;
  // clang-format off
  static const std::map<std::uint32_t, Format> all{
      {V4L2_PIX_FMT_GREY, gray}, {V4L2_PIX_FMT_Y10, gray10}, {V4L2_PIX_FMT_Y12, gray12}, {V4L2_PIX_FMT_Y14, gray14},
      {V4L2_PIX_FMT_Y16, gray16le},
      {V4L2_PIX_FMT_RGB24, rgb24}, {V4L2_PIX_FMT_BGR24, bgr24},
      {V4L2_PIX_FMT_RGBX32, rgb0}, {V4L2_PIX_FMT_XBGR32, bgr0}, {V4L2_PIX_FMT_BGR32, bgr0},
      {V4L2_PIX_FMT_RGBA32, rgba}, {V4L2_PIX_FMT_ABGR32, bgra},
      {V4L2_PIX_FMT_YUYV, yuyv422}, {V4L2_PIX_FMT_UYVY, uyvy422},
      {V4L2_PIX_FMT_NV12, nv12}, {V4L2_PIX_FMT_NV12M, nv12}, {V4L2_PIX_FMT_P010, p010le},
      {V4L2_PIX_FMT_YUV420, yuv420p}, {V4L2_PIX_FMT_YUV420M, yuv420p},
      {V4L2_PIX_FMT_YVU420, yuv420p}, {V4L2_PIX_FMT_YVU420M, yuv420p},
      {V4L2_PIX_FMT_YUV422P, yuv422p}, {V4L2_PIX_FMT_YUV422M, yuv422p}, {V4L2_PIX_FMT_YUV444M, yuv444p},
      {V4L2_PIX_FMT_SRGGB8, bayer_rggb8}, {V4L2_PIX_FMT_SGRBG8, bayer_grbg8},
      {V4L2_PIX_FMT_SGBRG8, bayer_gbrg8}, {V4L2_PIX_FMT_SBGGR8, bayer_bggr8},
      {V4L2_PIX_FMT_SRGGB10, bayer_rggb10}, {V4L2_PIX_FMT_SGRBG10, bayer_grbg10},
      {V4L2_PIX_FMT_SGBRG10, bayer_gbrg10}, {V4L2_PIX_FMT_SBGGR10, bayer_bggr10},
      {V4L2_PIX_FMT_SRGGB12, bayer_rggb12}, {V4L2_PIX_FMT_SGRBG12, bayer_grbg12},
      {V4L2_PIX_FMT_SGBRG12, bayer_gbrg12}, {V4L2_PIX_FMT_SBGGR12, bayer_bggr12},
      {V4L2_PIX_FMT_SRGGB14, bayer_rggb14}, {V4L2_PIX_FMT_SGRBG14, bayer_grbg14},
      {V4L2_PIX_FMT_SGBRG14, bayer_gbrg14}, {V4L2_PIX_FMT_SBGGR14, bayer_bggr14},
      {V4L2_PIX_FMT_SRGGB16, bayer_rggb16}, {V4L2_PIX_FMT_SGRBG16, bayer_grbg16},
      {V4L2_PIX_FMT_SGBRG16, bayer_gbrg16}, {V4L2_PIX_FMT_SBGGR16, bayer_bggr16},
      {V4L2_PIX_FMT_Y10P, gray10mipi}, {v4l2_fourcc('Y', '1', '2', 'P'), gray12mipi},  // Older headers lack its name.
      {V4L2_PIX_FMT_SRGGB10P, bayer_rggb10mipi}, {V4L2_PIX_FMT_SGRBG10P, bayer_grbg10mipi},
      {V4L2_PIX_FMT_SGBRG10P, bayer_gbrg10mipi}, {V4L2_PIX_FMT_SBGGR10P, bayer_bggr10mipi},
      {V4L2_PIX_FMT_SRGGB12P, bayer_rggb12mipi}, {V4L2_PIX_FMT_SGRBG12P, bayer_grbg12mipi},
      {V4L2_PIX_FMT_SGBRG12P, bayer_gbrg12mipi}, {V4L2_PIX_FMT_SBGGR12P, bayer_bggr12mipi},
  };
  // clang-format on
  return all;
}

bool has_v_before_u(std::uint32_t fourcc) { return fourcc == V4L2_PIX_FMT_YVU420 || fourcc == V4L2_PIX_FMT_YVU420M; }

std::uint32_t curve_of(const Description& description) {
  return description.xfer_func != V4L2_XFER_FUNC_DEFAULT ? description.xfer_func
                                                         : +V4L2_MAP_XFER_FUNC_DEFAULT(description.colorspace);
}

Matrix matrix_of(const Description& description) {
  switch (description.ycbcr_enc != V4L2_YCBCR_ENC_DEFAULT ? description.ycbcr_enc
                                                          : +V4L2_MAP_YCBCR_ENC_DEFAULT(description.colorspace)) {
    case V4L2_YCBCR_ENC_709:
    case V4L2_YCBCR_ENC_XV709:
    case V4L2_YCBCR_ENC_SMPTE240M:  // Within 2% of it.
      return Matrix::bt709;
    case V4L2_YCBCR_ENC_BT2020:
    case V4L2_YCBCR_ENC_BT2020_CONST_LUM:
      return Matrix::bt2020;
    default:
      return Matrix::bt601;
  }
}

Colour colour_of(const Description& description) {
  const bool is_full = description.quantization == V4L2_QUANTIZATION_DEFAULT
                           ? description.colorspace == V4L2_COLORSPACE_JPEG
                           : description.quantization == V4L2_QUANTIZATION_FULL_RANGE;
  return {.matrix = matrix_of(description),
          .range = is_full ? Range::full : Range::limited,
          .transfer = curve_of(description) == V4L2_XFER_FUNC_SMPTE2084 ? Transfer::pq : Transfer::sdr};
}

}  // namespace

std::optional<Format> format_of(std::uint32_t fourcc) {
  const auto found = known_formats().find(fourcc);
  return found == known_formats().end() ? std::nullopt : std::optional(found->second);
}

bool is_motion_jpeg(std::uint32_t fourcc) { return fourcc == V4L2_PIX_FMT_MJPEG || fourcc == V4L2_PIX_FMT_JPEG; }

std::string name_of(std::uint32_t fourcc) {
  if (const std::optional<Format> format = format_of(fourcc)) return std::string(name(*format));
  if (is_motion_jpeg(fourcc)) return "mjpeg";
  const std::uint32_t letters = fourcc & 0x7f7f7f7fU;  // The top bit means big-endian.
  return text_of(&letters, sizeof letters);
}

Size size_of(const Description& description) {
  return {static_cast<int>(description.width), static_cast<int>(description.height)};
}

std::optional<FrameType> type_of(const Description& description) {
  const std::optional<Format> format = format_of(description.pixelformat);
  if (!format) return std::nullopt;
  return FrameType{*format, size_of(description),
                   layout_of(*format).model == Model::yuv ? colour_of(description) : Colour{}};
}

void tag_colour(const Description& description, Tags& tags) {
  static const std::map<std::uint32_t, AVColorPrimaries> primaries{{V4L2_COLORSPACE_REC709, AVCOL_PRI_BT709},
                                                                   {V4L2_COLORSPACE_SRGB, AVCOL_PRI_BT709},
                                                                   {V4L2_COLORSPACE_JPEG, AVCOL_PRI_BT709},
                                                                   {V4L2_COLORSPACE_SMPTE170M, AVCOL_PRI_SMPTE170M},
                                                                   {V4L2_COLORSPACE_SMPTE240M, AVCOL_PRI_SMPTE240M},
                                                                   {V4L2_COLORSPACE_470_SYSTEM_M, AVCOL_PRI_BT470M},
                                                                   {V4L2_COLORSPACE_470_SYSTEM_BG, AVCOL_PRI_BT470BG},
                                                                   {V4L2_COLORSPACE_BT2020, AVCOL_PRI_BT2020},
                                                                   {V4L2_COLORSPACE_DCI_P3, AVCOL_PRI_SMPTE431}};
  static const std::map<std::uint32_t, AVColorTransferCharacteristic> transfers{
      {V4L2_XFER_FUNC_709, AVCOL_TRC_BT709},
      {V4L2_XFER_FUNC_SRGB, AVCOL_TRC_IEC61966_2_1},
      {V4L2_XFER_FUNC_SMPTE240M, AVCOL_TRC_SMPTE240M},
      {V4L2_XFER_FUNC_SMPTE2084, AVCOL_TRC_SMPTE2084}};
  // Drivers name a colour space for raw samples too, which have none.
  const std::optional<Format> format = format_of(description.pixelformat);
  if ((format && layout_of(*format).channels.size() == 1) || !primaries.contains(description.colorspace)) return;
  tags.primaries = primaries.at(description.colorspace);
  if (transfers.contains(curve_of(description))) tags.transfer = transfers.at(curve_of(description));
}

std::optional<View> view_of(const Description& description, const FrameType& type,
                            std::span<const std::span<std::uint8_t>> parts) {
  const std::array<std::ptrdiff_t, 3> in_proportion = plane_strides(type, description.plane_fmt[0].bytesperline);
  View view{type};
  std::span<std::uint8_t> rest;
  for (int p = 0; p < plane_count(type.format); ++p) {
    const PlaneShape shape = plane_shape(type, p);
    std::size_t stride = in_proportion[p];
    if (std::cmp_less(p, parts.size())) {
      rest = parts[p];
      if (description.plane_fmt[p].bytesperline != 0) stride = description.plane_fmt[p].bytesperline;
    }
    if (!holds_plane(rest.size(), stride, shape)) return std::nullopt;
    view.planes[p] = {rest.data(), static_cast<std::ptrdiff_t>(stride)};
    rest = rest.subspan(std::min(rest.size(), stride * shape.rows));
  }
  if (has_v_before_u(description.pixelformat)) std::swap(view.planes[1], view.planes[2]);
  return view;
}

}  // namespace framelane::io::v4l2
