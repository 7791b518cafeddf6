#include <fmt/format.h>

#include <algorithm>
#include "io/sources/cameras/camera_source.hpp"
#include "io/sources/cameras/cameras.hpp"
#include "io/sources/cameras/modes.hpp"
#include "io/sources/cameras/v4l2/controls.hpp"
#include "io/sources/cameras/v4l2/mode.hpp"
#include "io/sources/cameras/v4l2/motion_jpeg.hpp"
#include "io/sources/cameras/v4l2/offers.hpp"
#include "io/sources/cameras/v4l2/stream.hpp"

namespace framelane::io {
namespace v4l2 {
namespace {

constexpr std::uint64_t sequence_period = std::uint64_t{1} << 32;

class V4l2Source final : public CameraSource {
 public:
  V4l2Source(const Input& input, Context& context)
      : CameraSource(context, sequence_period), device_(input.path), own_path_(device_.lasting_path()) {
    choose_mode(device_, input);
    for (const Control& control : input.controls) set_control(device_, control);

    // Read only now, since a control can change it: a flip turns one Bayer pattern into another.
    const Mode mode = current_mode(device_);
    description_ = mode.description;
    check_declared_size(device_.name(), description_.width, description_.height);
    type_ = type_of(description_);
    if (type_) {
      type_->format = described_format(type_->format, input);
    } else {
      motion_jpeg_.emplace(size_of(description_));
    }
    if (input.fps && !mode.fps) {
      context.note(fmt::format("{} does not let its rate be set, so --fps only describes it", device_.name()));
    }
    tags_ = tags_at(mode.fps ? mode.fps : input.fps);
    tag_colour(description_, tags_);
  }

  [[nodiscard]] SourceInfo info() const override {
    SourceInfo info{.name = device_.name(),
                    .kind = fmt::format("{}V4L2 camera {}", type_ ? "" : "mjpeg from ", device_.model()),
                    .is_stream = true,
                    .size = size_of(description_),
                    .own_path = own_path_};
    if (type_) info.announced = Picture{Frame(View{*type_}, nullptr), tags_};
    return info;
  }

  [[nodiscard]] std::string decoder() const override { return motion_jpeg_ ? "software" : ""; }

 private:
  void start_camera() override { stream_.emplace(device_); }

  [[nodiscard]] Tags common_tags() const override { return tags_; }

  std::optional<Shot> take(FramePool& frames, std::chrono::milliseconds patience) override {
    const std::optional<Stream::Buffer> buffer = stream_->take(patience);
    if (!buffer) return std::nullopt;
    if (buffer->is_flagged_as_damaged) {
      stream_->give_back(*buffer);
      return Shot{buffer->stamp, "its driver marks them as damaged"};
    }
    return type_ ? copy_out(*buffer, frames) : decode(*buffer, frames);
  }

  Shot copy_out(const Stream::Buffer& buffer, FramePool& frames) {
    Shot shot{buffer.stamp};
    if (const std::optional<View> view = view_of(description_, *type_, buffer.parts)) {
      shot.frame = frames.take(*type_);
      copy(*view, shot.frame);
    } else {
      shot.flaw = "they are shorter than its mode says";
    }
    stream_->give_back(buffer);
    return shot;
  }

  Shot decode(const Stream::Buffer& buffer, FramePool& frames) {
    ffmpeg::Owned<AVPacket> packet = MotionJpeg::packet_of(buffer.parts.at(0));
    stream_->give_back(buffer);
    std::optional<Picture> picture = motion_jpeg_->decode(std::move(packet), frames);
    if (!picture) return {buffer.stamp, "they are not whole JPEG pictures of its mode's size"};
    return {.stamp = buffer.stamp, .frame = std::move(picture->frame), .coded = std::move(picture->coded)};
  }

  Device device_;
  std::string own_path_;
  Description description_{};
  /// It has either a type or a decoder.
  std::optional<FrameType> type_;
  std::optional<MotionJpeg> motion_jpeg_;
  Tags tags_;
  std::optional<Stream> stream_;
};

}  // namespace
}  // namespace v4l2

std::vector<FoundCamera> find_v4l2() {
  std::vector<FoundCamera> found;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator("/dev", absent)) {
    const std::filesystem::path& node = entry.path();
    if (!node.filename().native().starts_with("video")) continue;
    try {
      const v4l2::Device device(node);
    } catch (const UsageError&) {  // It captures no video.
      continue;
    } catch (const Error&) {  // Describing it says why.
    }
    const auto describe = [node] {
      const v4l2::Device device(node);
      std::vector<std::string> lines = list_modes(device);
      lines.insert(lines.begin(), device.model());
      return lines;
    };
    found.push_back({node, describe});
  }
  std::ranges::sort(found, {}, &FoundCamera::path);
  return found;
}

std::unique_ptr<Source> open_v4l2(const Input& input, Context& context) {
  return std::make_unique<v4l2::V4l2Source>(input, context);
}

}  // namespace framelane::io
