target_sources(framelane_tests PRIVATE language_test.cpp)
