find_package(Python REQUIRED)
set(FRAMELANE_PYTHON_TEST_PATH "" CACHE PATH "The folder of pytest, cv2, PyTorch and Ray, unless Python has them")

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(module IN LISTS modules)
  string(REGEX REPLACE "^test_(.*)\\.py$" "Python.\\1" name ${module})
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/${module})
  # pytest ends with 5 when a whole module is skipped.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5 TIMEOUT 600 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${FRAMELANE_PYTHON_TEST_PATH};FRAMELANE_BUILD=${PROJECT_BINARY_DIR}")
endforeach()

# The loader takes it for the driver only in a process that has opened it by its own name.
add_library(cuda_stand_in SHARED cuda_stand_in.cpp)
set_target_properties(cuda_stand_in PROPERTIES NO_SONAME ON)
target_link_options(cuda_stand_in PRIVATE LINKER:-soname,libcuda.so.1)
target_link_libraries(cuda_stand_in PRIVATE fmt::fmt framelane_cuda_headers)
set_property(TEST Python.stream_order APPEND PROPERTY ENVIRONMENT FRAMELANE_CUDA_STAND_IN=$<TARGET_FILE:cuda_stand_in>)
