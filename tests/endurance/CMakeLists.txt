target_sources(framelane_tests PRIVATE flat_test.cpp limits_test.cpp upheaval_test.cpp)
