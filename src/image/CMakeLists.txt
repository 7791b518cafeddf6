target_sources(framelane_core PRIVATE layout.cpp names.cpp parse.cpp)
