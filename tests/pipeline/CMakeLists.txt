target_sources(framelane_tests PRIVATE job.cpp pipeline_test.cpp random_test.cpp stream_test.cpp tuning_test.cpp)
