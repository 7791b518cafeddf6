find_package(PkgConfig REQUIRED)
pkg_check_modules(framelane_TurboJPEG REQUIRED IMPORTED_TARGET GLOBAL libturbojpeg)
target_link_libraries(framelane_core PRIVATE PkgConfig::framelane_TurboJPEG)

target_sources(framelane_core PRIVATE jpeg.cpp)
