#include <fmt/format.h>

#include "image/layout.hpp"
#include "io/decoder.hpp"
#include "io/importer.hpp"
#include "io/source.hpp"

namespace framelane::io {
namespace {

/// Mends a stream's timestamps where they are missing, repeat or jump back, and leaves all others as they are.
class Timeline {
 public:
  std::int64_t place(std::int64_t stamp, std::int64_t duration) {
    // Also keeps a damaged file's stamps clear of overflow.
    const bool known = stamp != AV_NOPTS_VALUE && std::abs(stamp) < std::int64_t{1} << 60;
    if (!last_) return *(last_ = known ? stamp : 0);
    if (!known) return *last_ += duration;
    if (stamp + shift_ < *last_ - duration) shift_ = *last_ + duration - stamp;
    return *(last_ = std::max(stamp + shift_, *last_ + 1));
  }

 private:
  std::optional<std::int64_t> last_;
  std::int64_t shift_ = 0;
};

/// A video or a still.
class MediaSource final : public Source {
 public:
  MediaSource(const Input& input, Context& context)
      : input_(input),
        context_(context),
        demuxer_(input.path, context),
        decoder_(demuxer_, context.threads()),
        info_(demuxer_.info()) {}

  [[nodiscard]] SourceInfo info() const override { return info_; }

  std::optional<Picture> next(FramePool& frames) override {
    ffmpeg::Owned<AVFrame> decoded = decoder_.next();
    if (!decoded) return std::nullopt;
    note_what_is_not_followed(*decoded);
    const Orientation orientation = Orientation::of(ffmpeg::display_matrix(demuxer_.stream(), *decoded));
    Tags tags = tags_of(*decoded);
    if (orientation.transpose) tags.aspect = tags.aspect.inverse();
    // A sensor's counts are not to be stretched, whatever range their file claims.
    if (input_.format && layout_of(*input_.format).model == Model::bayer) decoded->color_range = AVCOL_RANGE_JPEG;
    return Picture{as_described(importer_.import(std::move(decoded), orientation, frames)), tags};
  }

  [[nodiscard]] std::string damage() const override {
    const std::string cause = demuxer_.damage();
    if (cause.empty()) return {};
    if (index_ == 0) return fmt::format("cannot decode {}: {}", info_.name, cause);
    return fmt::format("{} is damaged or cut short: {}", info_.name, cause);
  }

 private:
  Tags tags_of(AVFrame& frame) {
    Tags tags = even_tags(index_++, input_.fps);
    if (!input_.fps) {
      tags.tick = {demuxer_.stream().time_base.num, demuxer_.stream().time_base.den};
      tags.rate = demuxer_.rate();
      tags.time = timeline_.place(frame.best_effort_timestamp, tags.duration());
    }
    tags.aspect = demuxer_.aspect(frame);
    tags.primaries = frame.color_primaries;
    tags.transfer = frame.color_trc;
    tags.has_audio = demuxer_.has_audio();
    return tags;
  }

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
    if (!input_.format || *input_.format == view.type.format) return frame;
    const Layout& held = layout_of(view.type.format);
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
  Demuxer demuxer_;
  Decoder decoder_;
  SourceInfo info_;
  Importer importer_;
  Timeline timeline_;
  std::int64_t index_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_media(const Input& input, Context& context) {
  return std::make_unique<MediaSource>(input, context);
}

}  // namespace framelane::io
