target_sources(framelane PRIVATE plan.cpp)
target_sources(framelane PRIVATE rewrite.cpp)
