# Finds CUDA's headers, as the target framelane_cuda_headers, and notes where NVRTC may be when the program runs.
# Nothing of CUDA's is linked. The wheels that ./dev unpacks come before a toolkit.
set(wheels ${PROJECT_SOURCE_DIR}/.deps/cuda/nvidia)
set(toolkits $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda /opt/cuda)
list(REMOVE_DUPLICATES toolkits)

find_path(FRAMELANE_CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ${wheels}/cu13 ${toolkits} PATH_SUFFIXES include
  DOC "The folder of cuda.h, cudaTypedefs.h and nvrtc.h, from CUDA 12 or 13")
if(NOT FRAMELANE_CUDA_INCLUDE_DIR)
  message(FATAL_ERROR "CUDA's headers were not found. Run ./dev build, or set FRAMELANE_CUDA_INCLUDE_DIR.")
endif()
add_library(framelane_cuda_headers INTERFACE)
target_include_directories(framelane_cuda_headers SYSTEM INTERFACE ${FRAMELANE_CUDA_INCLUDE_DIR})

list(TRANSFORM toolkits APPEND /lib64)
set(FRAMELANE_NVRTC_FOLDERS ${wheels}/cu13/lib ${wheels}/cuda_nvrtc/lib ${toolkits}
  CACHE STRING "Where the program looks for NVRTC, after FRAMELANE_NVRTC_PATH and before the loader's path")
