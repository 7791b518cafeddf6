set(targets options_target.cpp pipeline_target.cpp raw_target.cpp)
target_sources(framelane_tests PRIVATE ${targets} seeded_test.cpp)
target_link_libraries(framelane_tests PRIVATE framelane_arguments)

# Only a build whose library is instrumented for libFuzzer can link this.
add_executable(framelane_fuzzer EXCLUDE_FROM_ALL ${targets} libfuzzer.cpp ../support/frames.cpp)
target_include_directories(framelane_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/src ..)
target_link_libraries(framelane_fuzzer PRIVATE framelane_arguments framelane_core fmt::fmt GTest::gmock)
target_link_options(framelane_fuzzer PRIVATE -fsanitize=fuzzer)
