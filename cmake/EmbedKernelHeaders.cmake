# Writes the source file that defines kernel_headers(), and names it in embedded_kernel_headers. CMake runs again, and
# so rewrites it, whenever a header under src/kernels comes, goes or changes.
set(embedded_kernel_headers ${CMAKE_CURRENT_BINARY_DIR}/kernel_headers.cpp)

file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/kernels/*.hpp)
set(entries "")
foreach(name IN LISTS names)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name})
  file(READ ${PROJECT_SOURCE_DIR}/src/${name} text)
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(CONFIGURE OUTPUT ${embedded_kernel_headers} @ONLY CONTENT [[
#include "backend/cuda/kernel_headers.hpp"

std::span<const framelane::cuda::KernelHeader> framelane::cuda::kernel_headers() {
  static constexpr KernelHeader headers[] = {
@entries@  };
  return headers;
}
]])
