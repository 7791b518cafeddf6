#include <cudaTypedefs.h>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/driver_api.hpp"

namespace framelane::cuda {
namespace {

constexpr unsigned gl_texture_2d = 0x0DE1;
constexpr int every_device_of_the_context = 1;

/// The first two are declared here, because CUDA's header for them needs OpenGL's.
struct GraphicsApi {
  CUresult (*devices)(unsigned*, CUdevice*, unsigned, int) = driver_function("cuGLGetDevices");
  CUresult (*share)(CUgraphicsResource*, unsigned, unsigned, unsigned) = driver_function("cuGraphicsGLRegisterImage");
  PFN_cuGraphicsUnregisterResource_v3000 unshare = driver_function("cuGraphicsUnregisterResource");
  PFN_cuGraphicsMapResources_v3000 map = driver_function("cuGraphicsMapResources");
  PFN_cuGraphicsUnmapResources_v3000 unmap = driver_function("cuGraphicsUnmapResources");
  PFN_cuGraphicsSubResourceGetMappedArray_v3000 array = driver_function("cuGraphicsSubResourceGetMappedArray");
};

const GraphicsApi& graphics() {
  static const GraphicsApi loaded;
  return loaded;
}

}  // namespace

bool Texture::can_be_shared_with(const Gpu& gpu) {
  const Current current(gpu);
  CUdevice ours = 0;
  check(api().device(&ours, gpu.index), "identify a GPU");
  unsigned count = 0;
  CUdevice drawing = 0;
  return graphics().devices(&count, &drawing, 1, every_device_of_the_context) == CUDA_SUCCESS && count > 0 &&
         drawing == ours;
}

Texture::Texture(const Gpu& gpu, unsigned name) {
  const Current current(gpu);
  const BesideCapture beside_capture;
  CUgraphicsResource resource = nullptr;
  check(graphics().share(&resource, name, gl_texture_2d, CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD), "share a texture");
  resource_ = owned(gpu, resource, graphics().unshare);
}

void Texture::fill(const View& from, Stream stream) const {
  const BesideCapture beside_capture;
  CUgraphicsResource resource = resource_.get();
  check(graphics().map(1, &resource, stream), "map a texture");
  const PlaneShape shape = plane_shape(from.type, 0);
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = unified_address(from.planes[0].data);
  copy.srcPitch = from.planes[0].stride;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.WidthInBytes = shape.row_bytes;
  copy.Height = shape.rows;
  CUresult status = graphics().array(&copy.dstArray, resource, 0, 0);
  if (status == CUDA_SUCCESS) status = api().copy_2d(&copy, stream);
  check(graphics().unmap(1, &resource, stream), "unmap a texture");
  check(status, "copy a frame into a texture");
}

}  // namespace framelane::cuda
