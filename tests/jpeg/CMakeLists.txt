find_package(JPEG REQUIRED)
target_sources(framelane_tests PRIVATE jpeg_test.cpp kernel_test.cpp libjpeg.cpp sweep.cpp)
target_link_libraries(framelane_tests PRIVATE JPEG::JPEG)
