#include "io/sources/cameras/aravis/stream.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framelane/error.hpp"

namespace framelane::io::aravis {
namespace {

/// Several frames can be waiting for packets to be sent again, so it takes more than a driver does.
std::size_t buffer_count(std::size_t bytes_each) {
  constexpr std::size_t budget = std::size_t{256} << 20;
  return std::clamp<std::size_t>(budget / std::max<std::size_t>(bytes_each, 1), 4, 16);
}

}  // namespace

Stream::Stream(const Camera& camera, bool keeps_packet_size) : camera_(camera) {
  if (camera.is_gige()) {
    arv_camera_gv_set_packet_size_adjustment(
        camera.get(), keeps_packet_size ? ARV_GV_PACKET_SIZE_ADJUSTMENT_NEVER : ARV_GV_PACKET_SIZE_ADJUSTMENT_ALWAYS);
  }
  Failure failure;
  stream_.reset(arv_camera_create_stream(camera.get(), nullptr, nullptr, failure.slot()));
  if (!stream_) throw Error(fmt::format("cannot start {}: {}", camera.name(), failure.message()));
  // A frame comes in one burst, which overflows a socket's usual buffer. This one holds a frame.
  if (camera.is_gige()) g_object_set(stream_.get(), "socket-buffer", ARV_GV_STREAM_SOCKET_BUFFER_AUTO, nullptr);

  const std::size_t payload = camera.call(arv_camera_get_payload, camera.get());
  for (std::size_t i = 0; i < buffer_count(payload); ++i) {
    arv_stream_push_buffer(stream_.get(), arv_buffer_new_allocate(payload));
  }
  camera.call(arv_camera_start_acquisition, camera.get());
}

Stream::~Stream() {
  // Asking a lost camera would only wait for the answer. A failure here is put right when it is next opened.
  if (!camera_.is_lost()) arv_camera_stop_acquisition(camera_.get(), Failure().slot());
}

Stream::Buffer Stream::take(std::chrono::microseconds patience) {
  if (camera_.is_lost()) throw Error(fmt::format("cannot read {}: it has stopped answering", camera_.name()));
  return {arv_stream_timeout_pop_buffer(stream_.get(), patience.count()), {stream_.get()}};
}

}  // namespace framelane::io::aravis
