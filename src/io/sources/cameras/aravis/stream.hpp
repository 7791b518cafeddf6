#pragma once

#include <chrono>
#include <memory>

#include "io/sources/cameras/aravis/camera.hpp"

namespace framelane::io::aravis {

/// A camera's acquisition, which runs for as long as this lives. The camera must outlive it.
class Stream {
 public:
  struct GiveBack {
    ArvStream* stream;
    void operator()(ArvBuffer* buffer) const { arv_stream_push_buffer(stream, buffer); }
  };
  /// A buffer that is done, well or badly. The camera has it back when it is let go.
  using Buffer = std::unique_ptr<ArvBuffer, GiveBack>;

  /// A GigE camera gets the largest packets that reach us, unless it is to keep the size that it has.
  Stream(const Camera& camera, bool keeps_packet_size);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Null if none is done in that time. Throws an Error if none ever will be.
  [[nodiscard]] Buffer take(std::chrono::microseconds patience);

 private:
  const Camera& camera_;
  Object<ArvStream> stream_;
};

}  // namespace framelane::io::aravis
