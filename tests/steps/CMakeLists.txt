target_sources(framelane_tests PRIVATE
  convert_test.cpp debayer_test.cpp descriptors_test.cpp edges_test.cpp filters_test.cpp geometry_test.cpp hdr_test.cpp
  masks_test.cpp morphology_test.cpp packed_test.cpp placement_test.cpp rewrites_test.cpp sensor_test.cpp
  smoothing_test.cpp tensor_test.cpp undistort_test.cpp)
set_source_files_properties(descriptors_test.cpp TARGET_DIRECTORY framelane_tests PROPERTIES COMPILE_DEFINITIONS
  "FRAMELANE_STEPS_PAGE=\"${PROJECT_SOURCE_DIR}/docs/steps.md\"")
