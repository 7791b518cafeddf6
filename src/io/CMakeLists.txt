find_package(PkgConfig REQUIRED)
# These are the versions in FFmpeg 5.1.
pkg_check_modules(framelane_FFmpeg REQUIRED IMPORTED_TARGET GLOBAL
  libavformat>=59.27 libavcodec>=59.37 libavfilter>=8.44 libavutil>=57.28 libswresample>=4.7 libswscale>=6.7)
find_package(JPEG REQUIRED)
target_link_libraries(framelane_core PRIVATE PkgConfig::framelane_FFmpeg JPEG::JPEG)

target_sources(framelane_core PRIVATE
  address.cpp context.cpp cuda_device.cpp ffmpeg.cpp file.cpp histogram.cpp listing.cpp meter.cpp name_pattern.cpp
  orientation.cpp picture.cpp sound.cpp soundtrack.cpp source.cpp tally.cpp trace.cpp)
add_subdirectory(sinks)
add_subdirectory(sources)
