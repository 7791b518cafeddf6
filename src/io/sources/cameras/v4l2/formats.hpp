#pragma once

#include <linux/videodev2.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "framelane/frame.hpp"
#include "io/picture.hpp"

/// What a driver's description of its frames means.
namespace framelane::io::v4l2 {

/// The single-planar description is put in this form too.
using Description = v4l2_pix_format_mplane;

/// Nothing for a compressed format, and for one that we lack.
[[nodiscard]] std::optional<Format> format_of(std::uint32_t fourcc);
[[nodiscard]] bool is_motion_jpeg(std::uint32_t fourcc);
[[nodiscard]] inline bool is_readable(std::uint32_t fourcc) { return format_of(fourcc) || is_motion_jpeg(fourcc); }
/// What `--format` calls it, or else its four letters.
[[nodiscard]] std::string name_of(std::uint32_t fourcc);

[[nodiscard]] Size size_of(const Description& description);
/// Nothing for Motion JPEG, whose frames say it themselves.
[[nodiscard]] std::optional<FrameType> type_of(const Description& description);
/// Sets the primaries and the transfer.
void tag_colour(const Description& description, Tags& tags);

/// The frame in a buffer, which has one part for each plane or one for all. Nothing if they are too short.
[[nodiscard]] std::optional<View> view_of(const Description& description, const FrameType& type,
                                          std::span<const std::span<std::uint8_t>> parts);

}  // namespace framelane::io::v4l2
