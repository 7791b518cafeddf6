target_sources(framelane_tests PRIVATE
  workspace.cpp bad_input_test.cpp command_test.cpp reading_test.cpp run_test.cpp safety_test.cpp writing_test.cpp)
target_sources(framelane_tests PRIVATE decoding_test.cpp reader_test.cpp splitting_test.cpp)
target_sources(framelane_tests PRIVATE corpus_test.cpp folders_test.cpp stills_test.cpp video_pictures_test.cpp)
target_link_libraries(framelane_tests PRIVATE PkgConfig::framelane_FFmpeg)
target_sources(framelane_tests PRIVATE audio_test.cpp nvenc_test.cpp video_output_test.cpp)

# It does not bear the name of NVIDIA's library, so that only the processes for which a test links it so can load it.
find_package(PkgConfig REQUIRED)
pkg_check_modules(ffnvcodec REQUIRED IMPORTED_TARGET ffnvcodec)
add_library(nvenc_stand_in MODULE nvenc_stand_in.cpp)
set_target_properties(nvenc_stand_in PROPERTIES PREFIX "" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(nvenc_stand_in PRIVATE fmt::fmt PkgConfig::ffnvcodec ${CMAKE_DL_LIBS})

add_dependencies(framelane_tests framelane_cli nvenc_stand_in)
