target_sources(framelane_tests PRIVATE callback_test.cpp typed_test.cpp writer_test.cpp)
