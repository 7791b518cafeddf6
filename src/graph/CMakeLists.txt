target_sources(framelane_core PRIVATE plan.cpp)
target_sources(framelane_core PRIVATE rewrite.cpp)
