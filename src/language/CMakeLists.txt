target_sources(framelane PRIVATE parser.cpp program.cpp source.cpp)
