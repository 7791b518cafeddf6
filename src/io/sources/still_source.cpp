#include <fmt/format.h>

#include "io/source.hpp"
#include "io/sources/exif.hpp"
#include "io/sources/importer.hpp"
#include "io/sources/jpeg_decoder.hpp"

namespace framelane::io {
namespace {

class JpegSource final : public Source {
 public:
  JpegSource(Input input, std::unique_ptr<JpegDecoder> decoder, const FrameType& type, Orientation orientation)
      : input_(std::move(input)), decoder_(std::move(decoder)), type_(type), orientation_(orientation) {
    check_declared_size(input_.path, type.size.width, type.size.height);
  }

  [[nodiscard]] SourceInfo info() const override {
    return {.name = input_.path, .kind = "jpeg", .frames = 1, .decodes = true};
  }

  std::optional<Picture> next(FramePool& frames) override {
    if (std::exchange(is_read_, true)) return std::nullopt;
    const Frame stored = orientation_ == Orientation{} ? frames.take(type_) : Frame(type_);
    has_picture_ = decoder_->decode(stored);
    if (!has_picture_) return std::nullopt;
    Tags tags = even_tags(0, input_.fps);
    tags.aspect = orientation_.transpose ? decoder_->aspect().inverse() : decoder_->aspect();
    return Picture{as_described(orientation_.upright(stored, frames), input_, input_.path), tags};
  }

  [[nodiscard]] std::string damage() const override {
    return describe_damage(input_.path, decoder_->damage(), has_picture_);
  }

 private:
  Input input_;
  std::unique_ptr<JpegDecoder> decoder_;
  FrameType type_;
  Orientation orientation_;
  bool is_read_ = false;
  bool has_picture_ = false;
};

}  // namespace

std::unique_ptr<Source> open_still(const Input& input, Context& context) {
  if (is_tiff_of_jpeg(input.path)) {  // FFmpeg makes a blank picture of it, and reports nothing.
    throw Error(fmt::format("cannot read {}: TIFF with JPEG compression is not supported; save it with LZW or ZIP",
                            input.path));
  }
  const std::optional<Orientation> orientation = exif_orientation(input.path);
  auto jpeg = std::make_unique<JpegDecoder>(input.path);
  const std::optional<FrameType> type = jpeg->type();
  if (!type) return open_media(input, context, orientation);
  return std::make_unique<JpegSource>(input, std::move(jpeg), *type, orientation.value_or(Orientation{}));
}

}  // namespace framelane::io
