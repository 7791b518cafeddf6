#include "io/sink.hpp"

#include <fmt/format.h>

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
    if (layout_of(format).model == Model::bayer) accepted.push_back(format);
  }
  return {.formats = std::move(accepted)};
}

SinkKind h264(decltype(SinkKind::make) make) {
  // Eight-bit 4:2:0 is all that every player shows, and NV12 is how x264 keeps it.
  return {"H.264 by x264", Holds::many, {.formats = {nv12, yuv420p}, .even_size = true}, make};
}

const std::map<std::string_view, SinkKind>& kinds() {
  static const SinkKind jpeg{"JPEG",
                             Holds::one,
                             {.formats = {yuv420p, yuv422p, yuv444p}, .matrix = Matrix::bt601, .range = Range::full},
                             [](OutputPath& path, Context&) { return make_still_sink("mjpeg", path); }};
  static const SinkKind tiff{"TIFF", Holds::one, or_mosaic({gray, gray16le, rgb24, rgba, rgb48le, rgba64le}),
                             [](OutputPath& path, Context&) { return make_still_sink("tiff", path); }};
  static const std::map<std::string_view, SinkKind> all{
      {".mp4", h264([](OutputPath& path, Context& context) { return make_h264_sink("mp4", path, context); })},
      {".mov", h264([](OutputPath& path, Context& context) { return make_h264_sink("mov", path, context); })},
      {".mkv", h264([](OutputPath& path, Context& context) { return make_h264_sink("matroska", path, context); })},
      {".h264", h264([](OutputPath& path, Context& context) { return make_h264_sink("h264", path, context); })},
      {".y4m",
       {"Y4M",
        Holds::many,
        {.formats = {yuv420p, yuv422p, yuv444p, yuv420p10le, yuv422p10le, yuv444p10le, gray, gray10, gray12, gray16le}},
        make_y4m_sink}},
      {".raw", {"raw", Holds::either, {}, make_raw_sink}},
      {".png",
       {"PNG",
        Holds::one,
        {.formats = {gray, gray16le, rgb24, rgba, rgb48le, rgba64le}},
        [](OutputPath& path, Context&) { return make_still_sink("png", path); }}},
      {".jpg", jpeg},
      {".jpeg", jpeg},
      {".tif", tiff},
      {".tiff", tiff},
      {".pgm",
       {"PGM", Holds::one, or_mosaic({gray, gray16le}),
        [](OutputPath& path, Context&) { return make_still_sink("pgm", path); }}},
      {".ppm",
       {"PPM",
        Holds::one,
        {.formats = {rgb24, rgb48le}},
        [](OutputPath& path, Context&) { return make_still_sink("ppm", path); }}},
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

Frame SteadyType::operator()(const Frame& frame) {
  if (!first_) first_ = frame.type();
  const FrameType& first = *first_;
  if (frame.type() == first) return frame;
  if (!conversion_) {
    context_.note(fmt::format("the frames change midway, and {} keeps the first one's {}", path_.name(), name(first)));
    const Output as_first{.formats = {first.format}, .matrix = first.colour.matrix, .range = first.colour.range};
    conversion_.emplace(fmt::format("resize {}x{}", first.size.width, first.size.height),
                        PipelineOptions{.device = Device::cpu(), .threads = context_.threads(), .outputs = {as_first}});
  }
  Frame converted = converted_.take(first);
  conversion_->run(frame, converted);
  return converted;
}

}  // namespace framelane::io
