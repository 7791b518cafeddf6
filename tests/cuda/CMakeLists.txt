target_sources(framelane_tests PRIVATE compiler_test.cpp driver_test.cpp host_executor.cpp kernel_test.cpp)
target_link_libraries(framelane_tests PRIVATE framelane_cuda_headers)
set_source_files_properties(host_executor.cpp TARGET_DIRECTORY framelane_tests PROPERTIES COMPILE_DEFINITIONS
  "FRAMELANE_COMPILER=\"${CMAKE_CXX_COMPILER}\";FRAMELANE_SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"")
