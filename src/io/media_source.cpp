#include <fmt/format.h>

#include "image/layout.hpp"
#include "io/importer.hpp"
#include "io/source.hpp"
#include "io/video_reader.hpp"

namespace framelane::io {
namespace {

/// A video or a still.
class MediaSource final : public Source {
 public:
  MediaSource(const Input& input, Context& context)
      : input_(input), context_(context), video_(input, context), info_(video_.demuxer().info()) {}

  [[nodiscard]] SourceInfo info() const override { return info_; }
  bool decode_on(int gpu) override { return video_.decode_on(gpu); }
  void skip_to(std::int64_t index, std::int64_t time) override { video_.skip_to(index, time); }
  [[nodiscard]] std::string decoder() const override { return video_.decoder(); }

  std::optional<Picture> next(FramePool& frames) override {
    std::optional<VideoReader::Tagged> read = video_.next();
    if (!read) return std::nullopt;
    has_frames_ = true;
    ffmpeg::Owned<AVFrame>& decoded = read->decoded.frame;
    Tags& tags = read->tags;
    note_what_is_not_followed(*decoded);
    if (const std::optional<Frame>& on_gpu = read->decoded.on_gpu) {
      View view = on_gpu->view();
      view.type.colour = ffmpeg::colour_of(*decoded);
      return Picture{as_described({view, std::make_shared<Frame>(*on_gpu)}), tags};
    }
    const Orientation orientation = Orientation::of(ffmpeg::display_matrix(video_.demuxer().stream(), *decoded));
    if (orientation.transpose) tags.aspect = tags.aspect.inverse();
    // A sensor's counts are not to be stretched, whatever range their file claims.
    if (input_.format && layout_of(*input_.format).model == Model::bayer) decoded->color_range = AVCOL_RANGE_JPEG;
    return Picture{as_described(importer_.import(std::move(decoded), orientation, frames)), tags};
  }

  [[nodiscard]] std::string damage() const override {
    const std::string cause = video_.damage();
    if (cause.empty()) return {};
    if (!has_frames_) return fmt::format("cannot decode {}: {}", info_.name, cause);
    return fmt::format("{} is damaged or cut short: {}", info_.name, cause);
  }

 private:
  void note_what_is_not_followed(const AVFrame& frame) {
    if (frame.color_trc == AVCOL_TRC_SMPTE2084 || frame.color_trc == AVCOL_TRC_ARIB_STD_B67) {
      context_.note("the input is HDR and is not tone-mapped, so it looks pale wherever it is shown as SDR");
    }
    if (ffmpeg::is_interlaced(frame) && info_.frames != 1) {
      context_.note("the input is interlaced, and its two fields are processed as one picture");
    }
    if (ffmpeg::colour_of(frame).matrix == Matrix::unspecified && frame.colorspace > AVCOL_SPC_RESERVED) {
      context_.note("the input's colour matrix is none of BT.601, 709 and 2020, so its colours are wrong");
    }
  }

  /// A grey file can hold a mosaic, or fewer bits than its words. Any other description must agree with the file.
  [[nodiscard]] Frame as_described(Frame frame) const {
    View view = frame.view();
    if (input_.size && *input_.size != view.type.size) {
      throw UsageError(fmt::format("{} is {}x{}; --size describes raw input, and the resize step changes a size",
                                   info_.name, view.type.size.width, view.type.size.height));
    }
    const Layout& held = layout_of(format_on_host(view));
    if (!input_.format || *input_.format == format_on_host(view)) return frame;
    const Layout& described = layout_of(*input_.format);
    if (held.model != Model::gray || described.channels.size() != 1 ||
        held.sample_bytes() != described.sample_bytes()) {
      throw UsageError(fmt::format(
          "{} holds {}, which cannot be read as {}; --format describes raw input or the mosaic in a grey file",
          info_.name, held.name, described.name));
    }
    view.type.format = *input_.format;
    return {view, std::make_shared<Frame>(std::move(frame))};
  }

  Input input_;
  Context& context_;
  VideoReader video_;
  SourceInfo info_;
  Importer importer_;
  bool has_frames_ = false;
};

}  // namespace

std::unique_ptr<Source> open_media(const Input& input, Context& context) {
  return std::make_unique<MediaSource>(input, context);
}

}  // namespace framelane::io
