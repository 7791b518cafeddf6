target_sources(framelane_tests PRIVATE
  workspace.cpp bad_input_test.cpp command_test.cpp reading_test.cpp run_test.cpp safety_test.cpp writing_test.cpp)
target_sources(framelane_tests PRIVATE decoding_test.cpp splitting_test.cpp)
target_sources(framelane_tests PRIVATE corpus_test.cpp folders_test.cpp stills_test.cpp video_pictures_test.cpp)
target_link_libraries(framelane_tests PRIVATE PkgConfig::FFmpeg)
add_dependencies(framelane_tests framelane_cli)
