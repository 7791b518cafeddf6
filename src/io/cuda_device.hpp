#pragma once

#include "framelane/device.hpp"
#include "io/ffmpeg.hpp"

namespace framelane::io {

/// FFmpeg's handle on a GPU's primary context, which pipelines use too. FFmpeg queues its own work on `stream`.
[[nodiscard]] ffmpeg::Owned<AVBufferRef> cuda_device(int gpu, Stream stream);

}  // namespace framelane::io
