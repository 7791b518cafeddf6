target_sources(framelane PRIVATE layout.cpp names.cpp parse.cpp)
