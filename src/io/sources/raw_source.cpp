#include <fmt/format.h>

#include <algorithm>

#include "image/layout.hpp"
#include "io/file.hpp"
#include "io/source.hpp"

namespace framelane::io {
namespace {

/// Wide enough for any padding in use, and small enough that a mistyped stride cannot exhaust memory.
constexpr std::size_t max_stride = std::size_t{1} << 24;

FrameType described_type(const Input& input) {
  if (!input.format || !input.size) {
    throw UsageError("raw input needs --format and --size, such as --format bayer_rggb8 --size 1920x1080");
  }
  const FrameType type{*input.format, *input.size};
  const std::size_t row_bytes = plane_shape(type, 0).row_bytes;
  if (input.stride != 0 && (input.stride < row_bytes || input.stride > max_stride)) {
    throw UsageError(fmt::format("--stride must be from {} bytes, which a row of {} takes, to {}", row_bytes,
                                 name(type), max_stride));
  }
  return type;
}

/// Frames back to back, read straight into their rows.
class RawSource final : public Source {
 public:
  RawSource(const Input& input, const Context& context)
      : type_(described_type(input)), fps_(input.fps), file_(File::open(input.path, context)) {
    const std::array<std::ptrdiff_t, 3> strides = plane_strides(type_, static_cast<std::ptrdiff_t>(input.stride));
    dropped_.resize(std::ranges::max(strides));
    for (int p = 0; p < plane_count(type_.format); ++p) {
      const PlaneShape shape = plane_shape(type_, p);
      padding_[p] = Bytes(dropped_).first(strides[p] - shape.row_bytes);
      frame_bytes_ += strides[p] * shape.rows;
    }
    // A length that does not fit most likely means a wrong description, and then every frame would be garbage.
    const std::optional<std::int64_t> length = file_.size();
    if (length && (*length == 0 || *length % frame_bytes_ != 0)) throw Error(misfit(*length));
  }

  [[nodiscard]] SourceInfo info() const override {
    const std::optional<std::int64_t> length = file_.size();
    return {.name = file_.name(),
            .kind = "raw",
            .frames = length ? std::optional(*length / frame_bytes_) : std::nullopt,
            .is_stream = !length};
  }

  std::optional<Picture> next(FramePool& frames) override {
    Frame frame = frames.take(type_);
    const auto bytes = static_cast<std::int64_t>(file_.read(frame, padding_));
    const std::int64_t index = bytes_read_ / frame_bytes_;
    bytes_read_ += bytes;
    if (bytes < frame_bytes_) return std::nullopt;
    return Picture{std::move(frame), even_tags(index, fps_)};
  }

  [[nodiscard]] std::string damage() const override {
    return bytes_read_ % frame_bytes_ == 0 ? "" : misfit(bytes_read_);
  }

 private:
  [[nodiscard]] std::string misfit(std::int64_t length) const {
    return fmt::format("{} has {} bytes, which is not a whole number of {} frames of {} bytes", file_.name(), length,
                       name(type_), frame_bytes_);
  }

  FrameType type_;
  std::optional<double> fps_;
  File file_;
  std::vector<std::uint8_t> dropped_;
  std::array<Bytes, 3> padding_;
  std::int64_t frame_bytes_ = 0;
  std::int64_t bytes_read_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_raw(const Input& input, const Context& context) {
  return std::make_unique<RawSource>(input, context);
}

}  // namespace framelane::io
