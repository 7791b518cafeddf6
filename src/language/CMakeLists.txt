target_sources(framelane PRIVATE editing.cpp parser.cpp program.cpp source.cpp)
