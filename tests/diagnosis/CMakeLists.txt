target_sources(framelane_tests PRIVATE bench_test.cpp doctor_test.cpp report_test.cpp trace_test.cpp verdict_test.cpp)

add_library(nvtx_listener MODULE nvtx_listener.cpp)
set_target_properties(nvtx_listener PROPERTIES PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(nvtx_listener PRIVATE framelane_cuda_headers)
add_dependencies(framelane_tests nvtx_listener)
