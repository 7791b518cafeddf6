# Gives NPP's image functions, nvJPEG and the CUDA runtime as one target, NPP::NPP. NVIDIA's wheels have no unversioned
# library names and no compiler, so FindCUDAToolkit cannot find them.
include(FindPackageHandleStandardArgs)

set(FRAMELANE_NPP_DIR "" CACHE PATH "The folder with NPP's include/ and lib/, if it is not the CUDA toolkit")
set(npp_roots ${FRAMELANE_NPP_DIR} $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda /opt/cuda)

find_path(NPP_INCLUDE_DIR npp.h HINTS ${npp_roots} PATH_SUFFIXES include NO_CACHE)
find_path(NPP_RUNTIME_INCLUDE_DIR cuda_runtime.h HINTS ${npp_roots} PATH_SUFFIXES include NO_CACHE)
set(npp_variables NPP_INCLUDE_DIR NPP_RUNTIME_INCLUDE_DIR)
set(npp_libraries "")
foreach(name nppial nppicc nppidei nppif nppig nppim nppist nppitc nppc nvjpeg cudart)
  find_library(NPP_${name}_LIBRARY NAMES ${name} lib${name}.so.13 NAMES_PER_DIR
    HINTS ${npp_roots} PATH_SUFFIXES lib lib64 NO_CACHE)
  list(APPEND npp_variables NPP_${name}_LIBRARY)
  list(APPEND npp_libraries ${NPP_${name}_LIBRARY})
endforeach()

find_package_handle_standard_args(NPP REQUIRED_VARS ${npp_variables})
if(NPP_FOUND)
  add_library(NPP::NPP INTERFACE IMPORTED)
  target_include_directories(NPP::NPP INTERFACE ${NPP_INCLUDE_DIR} ${NPP_RUNTIME_INCLUDE_DIR})
  target_link_libraries(NPP::NPP INTERFACE ${npp_libraries})
endif()
