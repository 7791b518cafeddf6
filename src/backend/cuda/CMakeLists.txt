find_package(PkgConfig REQUIRED)
pkg_check_modules(framelane_xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

target_sources(framelane_core PRIVATE
  arguments.cpp
  compiler.cpp
  constants.cpp
  driver.cpp
  driver_api.cpp
  driver_kernel.cpp
  driver_memory.cpp
  driver_replay.cpp
  driver_texture.cpp
  executor.cpp
  fetch_writer.cpp
  geometry.cpp
  kernel_cache.cpp
  kernel_writer.cpp
  memory_writer.cpp
  nvrtc.cpp
  plan.cpp
  schedule.cpp
  shared_library.cpp)
target_link_libraries(framelane_core PRIVATE framelane_cuda_headers PkgConfig::framelane_xxhash ${CMAKE_DL_LIBS})

list(JOIN FRAMELANE_NVRTC_FOLDERS ":" nvrtc_folders)
set_source_files_properties(nvrtc.cpp TARGET_DIRECTORY framelane_core PROPERTIES
  COMPILE_DEFINITIONS FRAMELANE_NVRTC_FOLDERS="${nvrtc_folders}")

include(EmbedKernelHeaders)
target_sources(framelane_core PRIVATE ${embedded_kernel_headers})
