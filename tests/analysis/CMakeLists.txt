target_sources(framelane_tests PRIVATE
  background_test.cpp blobs_test.cpp corners_test.cpp drawing_test.cpp lists_test.cpp spells_test.cpp tracking_test.cpp)
