target_sources(framelane_tests PRIVATE bench_test.cpp doctor_test.cpp report_test.cpp trace_test.cpp verdict_test.cpp)
