#include "io/cuda_device.hpp"

#include "backend/cuda/driver.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
}
// It includes CUDA's header, which is C++.
#include <libavutil/hwcontext_cuda.h>

namespace framelane::io {

ffmpeg::Owned<AVBufferRef> cuda_device(int gpu, Stream stream) {
  // FFmpeg's own way to the primary context changes that context's flags, or fails if it is in use.
  ffmpeg::Owned<AVBufferRef> device(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA));
  if (!device) throw Error("this FFmpeg is built without CUDA");
  auto& cuda = *static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(device->data)->hwctx);
  cuda.cuda_ctx = cuda::Gpu::get(gpu).context;
  cuda.stream = stream;
  if (av_hwdevice_ctx_init(device.get()) < 0) throw Error("FFmpeg cannot use the CUDA driver");
  return device;
}

}  // namespace framelane::io
