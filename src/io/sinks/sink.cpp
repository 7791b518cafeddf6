#include "io/sinks/sink.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "image/layout.hpp"
#include "image/names.hpp"

namespace framelane::io {
namespace {

using enum Format;
using Holds = SinkKind::Holds;

/// For files that store a mosaic unchanged, as if it were grey.
Output or_mosaic(std::vector<Format> accepted) {
  for (const Format format : formats()) {
    if (layout_of(format).model == Model::bayer && unpacked(format) == format) accepted.push_back(format);
  }
  return {.formats = std::move(accepted)};
}

SinkKind container(std::string_view summary, const char* muxer) {
  return {summary,
          Holds::many,
          {.kinds = {ValueKind::h264, ValueKind::hevc, ValueKind::jpeg, ValueKind::picture}},
          nullptr,
          muxer};
}

SinkKind bare_stream(ValueKind codec) { return {"a bare stream", Holds::many, {.kinds = {codec, ValueKind::picture}}}; }

template <StillCodec codec>
SinkKind still(std::string_view summary, Output takes) {
  return {summary, Holds::one, std::move(takes),
          [](Outlet& outlet, Context& context) { return make_still_sink(codec, outlet, context); }};
}

const std::map<std::string_view, SinkKind>& kinds() {
  static const SinkKind jpeg = still<StillCodec::jpeg>("JPEG", {.kinds = {ValueKind::jpeg, ValueKind::picture}});
  static const SinkKind tiff =
      still<StillCodec::tiff>("TIFF", or_mosaic({gray, gray16le, rgb24, rgba, rgb48le, rgba64le}));
  static const Output lists{.kinds = {ValueKind::blobs, ValueKind::corners, ValueKind::tracks}};
  static const std::map<std::string_view, SinkKind> all{
      {".mp4", container("MP4", "mp4")},
      {".mov", container("QuickTime", "mov")},
      {".mkv", container("Matroska", "matroska")},
      {".avi", {"AVI", Holds::many, {.kinds = {ValueKind::jpeg, ValueKind::picture}}, nullptr, "avi"}},
      {".mjpeg", bare_stream(ValueKind::jpeg)},
      {".h264", bare_stream(ValueKind::h264)},
      {".hevc", bare_stream(ValueKind::hevc)},
      {".h265", bare_stream(ValueKind::hevc)},
      {".y4m",
       {"Y4M",
        Holds::many,
        {.formats = {yuv420p, yuv422p, yuv444p, yuv420p10le, yuv422p10le, yuv444p10le, gray, gray10, gray12, gray16le}},
        make_y4m_sink}},
      {".raw", {"raw", Holds::either, {}, make_raw_sink}},
      {".jsonl", {"JSON Lines", Holds::many, lists, make_json_lines_sink}},
      {".csv", {"CSV", Holds::many, lists, make_csv_sink}},
      {".png", still<StillCodec::png>("PNG", {.formats = {gray, gray16le, rgb24, rgba, rgb48le, rgba64le}})},
      {".jpg", jpeg},
      {".jpeg", jpeg},
      {".tif", tiff},
      {".tiff", tiff},
      {".pgm", still<StillCodec::pgm>("PGM", or_mosaic({gray, gray16le}))},
      {".ppm", still<StillCodec::ppm>("PPM", {.formats = {rgb24, rgb48le}})},
  };
  return all;
}

}  // namespace

const SinkKind& sink_kind(std::string_view extension) {
  if (const auto found = kinds().find(extension); found != kinds().end()) return found->second;
  std::vector<std::string_view> known;
  for (const auto& [each, kind] : kinds()) known.push_back(each);
  throw UsageError(unknown_name("output extension", extension, known));
}

const SinkKind& sink_kind(Place place) {
  using enum ValueKind;
  static const std::array<SinkKind, 4> all{{
      {.summary = "dropped",
       .takes = {.kinds = {picture, jpeg, h264, hevc, blobs, corners, tracks}},
       .place = Place::nowhere},
      {.summary = "published", .takes = {.kinds = {h264, hevc, picture}}, .place = Place::server},
      {.summary = "shown",
       .takes = {.formats = {gray, gray10, gray12, gray14, gray16le, rgb0}, .kinds = {picture}},
       .place = Place::window},
      {.summary = "served as Motion JPEG", .takes = {.kinds = {jpeg, picture}}, .place = Place::page},
  }};
  return *std::ranges::find(all, place, &SinkKind::place);
}

std::string names_of(std::span<Outlet* const> outlets) {
  std::vector<std::string_view> names;
  for (const Outlet* outlet : outlets) names.emplace_back(outlet->name);
  return fmt::format("{}", fmt::join(names, " and "));
}

Frame SteadyType::operator()(const Frame& frame) {
  if (!first_) first_ = frame.type();
  const FrameType& first = *first_;
  if (frame.type() == first) return frame;
  if (!conversion_) {
    context_.note(fmt::format("the frames change midway, and {} keeps the first one's {}", output_, name(first)));
    const Output as_first{.formats = {first.format}, .matrix = first.colour.matrix, .range = first.colour.range};
    conversion_.emplace(fmt::format("resize {}x{}", first.size.width, first.size.height),
                        PipelineOptions{.device = Device::cpu(), .threads = context_.threads(), .outputs = {as_first}});
  }
  Frame converted = converted_.take(first);
  conversion_->run(frame, converted);
  return converted;
}

}  // namespace framelane::io
