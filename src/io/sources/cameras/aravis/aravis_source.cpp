#include <fmt/format.h>

#include <algorithm>

#include "io/sources/cameras/aravis/formats.hpp"
#include "io/sources/cameras/aravis/mode.hpp"
#include "io/sources/cameras/aravis/stream.hpp"
#include "io/sources/cameras/camera_source.hpp"
#include "io/sources/cameras/cameras.hpp"
#include "io/sources/cameras/modes.hpp"

namespace framelane::io {
namespace aravis {
namespace {

/// GigE Vision's short ids go from 65535 to 1. The long ones never wrap.
constexpr std::uint64_t id_period = 65535;

bool sets_packet_size(const Control& control) { return control.name.ends_with("PacketSize"); }

bool has_image(ArvBuffer* buffer) {
  const ArvBufferPayloadType payload = arv_buffer_get_payload_type(buffer);
  return arv_buffer_get_n_parts(buffer) > 0 &&
         (payload == ARV_BUFFER_PAYLOAD_TYPE_IMAGE || payload == ARV_BUFFER_PAYLOAD_TYPE_EXTENDED_CHUNK_DATA ||
          payload == ARV_BUFFER_PAYLOAD_TYPE_MULTIPART);
}

class AravisSource final : public CameraSource {
 public:
  AravisSource(const Input& input, Context& context)
      : CameraSource(context, id_period),
        camera_(input.path),
        model_(text_of(camera_.call(arv_camera_get_model_name, camera_.get()))),
        keeps_packet_size_(std::ranges::any_of(input.controls, sets_packet_size)),
        mode_(set_up(camera_, input)),
        type_(frame_type(input)),
        tags_(tags_at(mode_.fps ? mode_.fps : input.fps)) {}

  [[nodiscard]] SourceInfo info() const override {
    return {.name = camera_.name(),
            .kind = "GenICam camera " + model_,
            .is_stream = true,
            .size = type_.size,
            .announced = Picture{Frame(View{type_}, nullptr), tags_},
            .own_path = camera_.path()};
  }

 private:
  [[nodiscard]] FrameType frame_type(const Input& input) const {
    check_declared_size(camera_.name(), mode_.size.width, mode_.size.height);
    const std::optional<Format> format = format_of(mode_.code);
    if (!format) {
      throw UsageError(fmt::format("the controls leave {} in the format {}, which framelane does not read",
                                   camera_.name(),
                                   text_of(camera_.call(arv_camera_get_pixel_format_as_string, camera_.get()))));
    }
    if (!has_whole_rows(mode_.code, mode_.size.width)) {
      throw UsageError(fmt::format("a row of {} pixels in {} ends inside a byte; give {} a width that 4 divides",
                                   mode_.size.width, name(*format), camera_.name()));
    }
    return {described_format(*format, input), mode_.size, colour_of(*format)};
  }

  void start_camera() override { stream_.emplace(camera_, keeps_packet_size_); }

  [[nodiscard]] Tags common_tags() const override { return tags_; }

  std::optional<Shot> take(FramePool& frames, std::chrono::milliseconds patience) override {
    const Stream::Buffer buffer = stream_->take(patience);
    if (!buffer) return std::nullopt;
    Shot shot{{arv_buffer_get_frame_id(buffer.get()), arv_buffer_get_timestamp(buffer.get()), Clock::now()}};
    if (arv_buffer_get_status(buffer.get()) != ARV_BUFFER_STATUS_SUCCESS) {
      shot.flaw = camera_.is_gige() ? "packets are being lost; raise net.core.rmem_max to a frame's size, or space "
                                      "them out with --control GevSCPD"
                                    : "transfers are failing; raise usbcore.usbfs_memory_mb, or try another cable";
    } else if (const std::optional<View> image = image_in(buffer.get())) {
      shot.frame = frames.take(type_);
      copy(*image, shot.frame);
    } else {
      shot.flaw = "they are not pictures in its mode";
    }
    return shot;
  }

  [[nodiscard]] std::optional<View> image_in(ArvBuffer* buffer) const {
    if (!has_image(buffer) || arv_buffer_get_image_pixel_format(buffer) != mode_.code ||
        Size{arv_buffer_get_image_width(buffer), arv_buffer_get_image_height(buffer)} != type_.size) {
      return std::nullopt;
    }
    gint row_padding = 0;
    arv_buffer_get_image_padding(buffer, &row_padding, nullptr);
    std::size_t bytes = 0;
    const void* pixels = arv_buffer_get_image_data(buffer, &bytes);
    const PlaneShape shape = plane_shape(type_, 0);
    const std::size_t stride = shape.row_bytes + std::max(row_padding, 0);
    if (pixels == nullptr || !holds_plane(bytes, stride, shape)) return std::nullopt;
    return View::of(type_, pixels, static_cast<std::ptrdiff_t>(stride));
  }

  Camera camera_;
  std::string model_;
  bool keeps_packet_size_;
  Mode mode_;
  FrameType type_;
  Tags tags_;
  std::optional<Stream> stream_;
};

}  // namespace
}  // namespace aravis

std::vector<FoundCamera> find_aravis() {
  std::vector<FoundCamera> found;
  for (const std::string& id : aravis::discover()) {
    const auto describe = [id] {
      const aravis::Camera camera("aravis:" + id);
      std::vector<std::string> lines = list_modes(camera);
      lines.insert(lines.begin(), aravis::text_of(camera.call(arv_camera_get_model_name, camera.get())));
      return lines;
    };
    found.push_back({"aravis:" + printable(id), describe});
  }
  return found;
}

std::unique_ptr<Source> open_aravis(const Input& input, Context& context) {
  return std::make_unique<aravis::AravisSource>(input, context);
}

}  // namespace framelane::io
