target_sources(framelane_tests PRIVATE
  convert_test.cpp debayer_test.cpp descriptors_test.cpp filters_test.cpp geometry_test.cpp hdr_test.cpp
  morphology_test.cpp packed_test.cpp rewrites_test.cpp)
