#pragma once

#include <memory>
#include <mutex>

#include "io/ffmpeg.hpp"

namespace framelane::io {

/// Host memory that several decoders share for the frames that wait. A decoder keeps every buffer that it ever needed,
/// so each would otherwise come to hold enough for them all. The frames may outlive it.
class WaitingRoom {
 public:
  [[nodiscard]] ffmpeg::Owned<AVFrame> copy(const AVFrame& frame);

 private:
  struct Close {
    void operator()(AVBufferPool* pool) const { av_buffer_pool_uninit(&pool); }
  };

  [[nodiscard]] AVBufferRef* take(int bytes);

  std::mutex mutex_;
  std::unique_ptr<AVBufferPool, Close> pool_;
  int bytes_ = 0;
};

}  // namespace framelane::io
