#include <fmt/format.h>

#include <deque>

#include "image/layout.hpp"
#include "io/source.hpp"
#include "io/sources/deinterlacer.hpp"
#include "io/sources/importer.hpp"
#include "io/sources/video/video_reader.hpp"

namespace framelane::io {
namespace {

/// A video, a still or an RTSP stream.
class MediaSource final : public Source {
 public:
  MediaSource(const Input& input, Context& context, std::optional<Orientation> orientation)
      : input_(input),
        context_(context),
        orientation_(orientation),
        video_(input, context),
        info_(video_.demuxer().info()),
        deinterlacer_(video_.demuxer().parameters().codec_id, context.threads()) {}

  [[nodiscard]] SourceInfo info() const override { return info_; }
  bool decode_on(int gpu) override { return video_.decode_on(gpu); }
  void skip_to(std::int64_t index, std::int64_t time) override { video_.skip_to(index, time); }
  [[nodiscard]] std::string decoder() const override { return video_.decoder(); }
  [[nodiscard]] std::int64_t incomplete() const override { return video_.incomplete(); }

  std::optional<Picture> next(FramePool& frames) override {
    std::optional<VideoReader::Tagged> read = next_whole();
    if (!read) return std::nullopt;
    has_frames_ = true;
    ffmpeg::Owned<AVFrame>& decoded = read->decoded.frame;
    Tags& tags = read->tags;
    note_what_is_not_followed(*decoded);
    if (const std::optional<Frame>& on_gpu = read->decoded.on_gpu) {
      View view = on_gpu->view();
      view.type.colour = ffmpeg::colour_of(*decoded);
      return Picture{as_described({view, std::make_shared<Frame>(*on_gpu)}, input_, info_.name), tags, {}, read->coded};
    }
    const Orientation orientation =
        orientation_.value_or(Orientation::of(ffmpeg::display_matrix(video_.demuxer().stream(), *decoded)));
    if (orientation.transpose) tags.aspect = tags.aspect.inverse();
    // A sensor's counts are not to be stretched, whatever range their file claims.
    if (input_.format && layout_of(*input_.format).model == Model::bayer) decoded->color_range = AVCOL_RANGE_JPEG;
    return Picture{as_described(importer_.import(std::move(decoded), orientation, frames), input_, info_.name),
                   tags,
                   {},
                   read->coded};
  }

  [[nodiscard]] std::string damage() const override {
    return describe_damage(info_.name, video_.damage(), has_frames_);
  }

 private:
  std::optional<VideoReader::Tagged> next_whole() {
    Deinterlacer::Decoded whole = deinterlacer_.next([&] {
      std::optional<VideoReader::Tagged>& read = held_.emplace_back(video_.next());
      return read ? std::move(read->decoded.frame) : nullptr;
    });
    std::optional<VideoReader::Tagged> read = std::move(held_.front());
    held_.pop_front();
    if (read) read->decoded.frame = std::move(whole);
    return read;
  }

  void note_what_is_not_followed(const AVFrame& frame) {
    if (ffmpeg::colour_of(frame).matrix == Matrix::unspecified && frame.colorspace > AVCOL_SPC_RESERVED) {
      context_.note("the input's colour matrix is none of BT.601, 709 and 2020, so its colours are wrong");
    }
  }

  Input input_;
  Context& context_;
  std::optional<Orientation> orientation_;
  VideoReader video_;
  SourceInfo info_;
  Deinterlacer deinterlacer_;
  /// All but the frames of those that the deinterlacer holds.
  std::deque<std::optional<VideoReader::Tagged>> held_;
  Importer importer_;
  bool has_frames_ = false;
};

}  // namespace

std::unique_ptr<Source> open_media(const Input& input, Context& context, std::optional<Orientation> orientation) {
  return std::make_unique<MediaSource>(input, context, orientation);
}

}  // namespace framelane::io
