# Finds CUDA's headers, as the target framelane_cuda_headers, and notes where NVRTC may be when the program runs.
# Nothing of CUDA's is linked. Unpacked wheels, from ./dev or from here, come before a toolkit.
option(FRAMELANE_FETCH_CUDA "Have pip unpack NVIDIA's wheels, for CUDA's headers and NVRTC, into the build folder" OFF)

set(wheels ${PROJECT_SOURCE_DIR}/.deps/cuda/nvidia)
if(FRAMELANE_FETCH_CUDA)
  set(wheels ${PROJECT_BINARY_DIR}/cuda/nvidia)
  if(NOT EXISTS ${wheels})
    find_package(Python3 REQUIRED)
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${Python3_EXECUTABLE} -m pip install --only-binary :all:
      --no-user --target ${PROJECT_BINARY_DIR}/cuda --requirement ${CMAKE_CURRENT_LIST_DIR}/cuda-wheels.txt)
  endif()
endif()
set(toolkits $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda /opt/cuda)
list(REMOVE_DUPLICATES toolkits)

# pip's build has the wheels in a site-packages folder among the prefixes.
find_path(FRAMELANE_CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ${wheels}/cu13 ${toolkits}
  PATH_SUFFIXES include nvidia/cu13/include
  DOC "The folder of cuda.h, cudaTypedefs.h, nvrtc.h and nvtx3/, from CUDA 12 or 13")
if(NOT FRAMELANE_CUDA_INCLUDE_DIR)
  message(FATAL_ERROR "CUDA's headers were not found. Install the CUDA toolkit, name their folder in "
    "FRAMELANE_CUDA_INCLUDE_DIR, or have pip download them: -DFRAMELANE_FETCH_CUDA=ON")
endif()
add_library(framelane_cuda_headers INTERFACE)
target_include_directories(framelane_cuda_headers SYSTEM INTERFACE ${FRAMELANE_CUDA_INCLUDE_DIR})

list(TRANSFORM toolkits APPEND /lib64)
set(FRAMELANE_NVRTC_FOLDERS ${toolkits}
  CACHE STRING "Where the program looks for NVRTC, after FRAMELANE_NVRTC_PATH and before the loader's path")
# Only the build folder's binaries look in the wheels, since installing takes this path out.
list(APPEND CMAKE_BUILD_RPATH ${wheels}/cu13/lib ${wheels}/cuda_nvrtc/lib)
