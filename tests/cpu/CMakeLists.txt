find_package(hwy REQUIRED)

target_sources(framelane_tests PRIVATE executor_test.cpp graph_maker.cpp reference.cpp)
target_link_libraries(framelane_tests PRIVATE hwy::hwy)
