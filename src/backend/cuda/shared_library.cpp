#include "backend/cuda/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "framelane/error.hpp"

namespace framelane::cuda {

SharedLibrary::SharedLibrary(const std::filesystem::path& file) {
  // NVIDIA's libraries start threads and register exit handlers, so their code must stay mapped.
  void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr) throw Error(dlerror());
  handle_.reset(handle, dlclose);
}

Symbol SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_.get(), name);
  if (address == nullptr) throw Error(dlerror());
  return {address};
}

std::filesystem::path SharedLibrary::folder() const {
  const link_map* loaded = nullptr;
  if (dlinfo(handle_.get(), RTLD_DI_LINKMAP, &loaded) != 0) throw Error(dlerror());
  return std::filesystem::path(loaded->l_name).parent_path();
}

}  // namespace framelane::cuda
