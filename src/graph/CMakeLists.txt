target_sources(framelane PRIVATE plan.cpp)
