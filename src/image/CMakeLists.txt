target_sources(framelane PRIVATE layout.cpp)
