target_sources(framelane_tests PRIVATE driver_test.cpp)
