#include "io/sources/video/waiting_room.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

namespace framelane::io {

ffmpeg::Owned<AVFrame> WaitingRoom::copy(const AVFrame& frame) {
  constexpr int alignment = 64;
  const auto format = static_cast<AVPixelFormat>(frame.format);
  ffmpeg::Owned<AVFrame> made = ffmpeg::own(av_frame_alloc());
  made->format = format;
  made->width = frame.width;
  made->height = frame.height;
  // FFmpeg's filters may read a vector past the end.
  made->buf[0] = take(av_image_get_buffer_size(format, frame.width, frame.height, alignment) + alignment);
  if (made->buf[0] == nullptr ||
      av_image_fill_arrays(made->data, made->linesize, made->buf[0]->data, format, frame.width, frame.height,
                           alignment) < 0 ||
      av_frame_copy(made.get(), &frame) < 0 || av_frame_copy_props(made.get(), &frame) < 0) {
    throw std::bad_alloc();
  }
  return made;
}

AVBufferRef* WaitingRoom::take(int bytes) {
  const std::scoped_lock lock(mutex_);
  if (!pool_ || bytes != bytes_) pool_.reset(av_buffer_pool_init(bytes, nullptr));
  bytes_ = bytes;
  return pool_ ? av_buffer_pool_get(pool_.get()) : nullptr;
}

}  // namespace framelane::io
