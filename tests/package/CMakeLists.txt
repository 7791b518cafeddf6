# A sanitized library can be loaded only by a sanitized program, and is not for installing.
if(FRAMELANE_SANITIZE)
  return()
endif()

target_sources(framelane_tests PRIVATE package_test.cpp)
set_property(SOURCE package_test.cpp TARGET_DIRECTORY framelane_tests PROPERTY COMPILE_DEFINITIONS
  FRAMELANE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" FRAMELANE_BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  FRAMELANE_LIBRARY_FOLDER="${CMAKE_INSTALL_LIBDIR}" FRAMELANE_COMPILER="${CMAKE_CXX_COMPILER}"
  FRAMELANE_WHEELS="${wheels}")
